//! A private X server with the viewer on it, driven as a user would drive it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rastile::image::{self, RgbImage};
use tempfile::TempDir;

/// Longer than anything here takes. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(180);
pub const PANEL_WIDTH: u32 = 300;

pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(50));
    }
}

/// Ends its process when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    _process: Process,
    display: String,
}

impl Server {
    pub fn start(depth: u32, flags: &[&str]) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]).args(flags);
        server.args(["-screen", "0", &format!("1200x800x{depth}")]);
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("Xvfb should be installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb should start").unwrap());
        Self { _process: server, display }
    }

    /// `rastile view` in an 800 × 600 window on this server.
    pub fn viewer(&self) -> Command {
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_rastile"));
        viewer.args(["view", "--size", "800x600"]).env("DISPLAY", &self.display);
        viewer
    }
}

pub struct Desktop {
    viewer: Process,
    server: Server,
    window: String,
    folder: TempDir,
}

impl Desktop {
    /// Writes `files` into a new folder, and runs `rastile view` there.
    pub fn open(files: &[(&str, &str)], arguments: &[&str]) -> Self {
        Self::open_on(Server::start(24, &[]), &[], files, arguments)
    }

    pub fn open_on(
        server: Server,
        variables: &[(&str, &str)],
        files: &[(&str, &str)],
        arguments: &[&str],
    ) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            rastile::export::write(folder.path().join(name), text.as_bytes()).unwrap();
        }

        let log = |name| File::create(folder.path().join(name)).unwrap();
        let mut viewer = server.viewer();
        viewer.args(arguments).envs(variables.to_vec()).current_dir(&folder);
        viewer.stdout(log("stdout")).stderr(log("stderr"));
        let viewer = Process(viewer.spawn().unwrap());

        let mut desktop = Self { viewer, server, window: String::new(), folder };
        desktop.window = wait_for("the window", || {
            Some(desktop.xdotool("search --onlyvisible --name rastile")).filter(|id| !id.is_empty())
        });
        desktop.xdotool(&format!("windowmove {0} 0 0 windowfocus {0}", desktop.window));
        desktop.xdotool("mousemove 780 580");
        desktop
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn xdotool(&self, script: &str) -> String {
        let output = self.run("xdotool", script);
        String::from_utf8_lossy(&output).trim().into()
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// Returns once the viewer has taken them, so that no later click can overtake them.
    pub fn press_and_wait(&self, keys: &str) {
        self.press(keys);
        self.command();
    }

    /// Types into the field that has the cursor, and presses Enter.
    pub fn enter(&self, text: &str) {
        self.xdotool(&format!("type {text}"));
        self.press("Return");
    }

    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y} click --delay 0 1"));
    }

    pub fn drag(&self, button: u8, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        self.xdotool(&format!(
            "mousemove {x} {y} mousedown {button} mousemove {to_x} {to_y} mouseup {button}"
        ));
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.xdotool(&format!("windowsize {} {width} {height}", self.window));
    }

    /// Takes the window off the screen and puts it back, which loses its pixels.
    pub fn remap(&self) {
        self.xdotool(&format!("windowunmap --sync {0} windowmap --sync {0}", self.window));
    }

    pub fn wait_for_title(&self, start: &str) {
        let title = || self.xdotool(&format!("getwindowname {}", self.window));
        wait_for(start, || title().starts_with(start).then_some(()));
    }

    pub fn wait_for_message(&self, part: &str) {
        wait_for(part, || self.read("stderr").contains(part).then_some(()));
    }

    /// What the window shows.
    pub fn look(&self) -> RgbImage {
        self.capture(&self.window)
    }

    /// What the whole screen shows.
    pub fn look_at_screen(&self) -> RgbImage {
        self.capture("root")
    }

    fn capture(&self, window: &str) -> RgbImage {
        let png = self.run("import", &format!("-silent -window {window} png24:-"));
        image::load_from_memory(&png).expect("a picture of the window").into_rgb8()
    }

    pub fn wait_until_it_shows(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for(what, || Some(self.look()).filter(&test))
    }

    pub fn wait_for_command(&self, what: &str, test: impl Fn(&str) -> bool) -> String {
        wait_for(what, || Some(self.command()).filter(|command| test(command)))
    }

    /// Runs a printed command, and gives its picture.
    pub fn render(&self, command: &str) -> RgbImage {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &command.replacen("rastile", "\"$0\"", 1),
            env!("CARGO_BIN_EXE_rastile"),
        ]);
        assert!(shell.current_dir(&self.folder).status().unwrap().success(), "{command}");
        image::open(self.path("view.png")).unwrap().into_rgb8()
    }

    /// The line that the P key prints.
    pub fn command(&self) -> String {
        let before = self.read("stdout").len();
        self.press("p");
        wait_for("a command", || self.read("stdout")[before..].strip_suffix('\n').map(Into::into))
    }

    /// Waits for the viewer to end well, and gives what it wrote on standard error.
    pub fn wait_for_exit(&mut self) -> String {
        let status = wait_for("the exit", || self.viewer.0.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.read("stderr"));
        self.read("stderr")
    }

    /// The scheduler's run time of all the viewer's threads but that of its window, in nanoseconds.
    pub fn drawing_time(&self) -> u64 {
        let process = self.viewer.0.id().to_string();
        let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
        let others = threads.filter(|thread| thread.file_name() != *process);
        let lines = others.flat_map(|thread| fs::read_to_string(thread.path().join("schedstat")));
        lines.map(|line| line.split(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, program: &str, arguments: &str) -> Vec<u8> {
        let mut command = Command::new(program);
        let output =
            command.args(arguments.split(' ')).env("DISPLAY", &self.server.display).output();
        output.unwrap_or_else(|cause| panic!("{program} should be installed: {cause}")).stdout
    }
}
