//! A file browser inside the window, since the system's own may be missing on a remote desktop.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Context, Layout, Modal, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::theme::{self, ROW_HEIGHT};
use super::widgets;
use crate::viewer::app::App;
use crate::viewer::listing::{self, Item, Kind};

pub(super) struct Browser {
    kind: Kind,
    folder: PathBuf,
    items: std::io::Result<Vec<Item>>,
    /// The folder, and after it any name that has been typed or clicked.
    text: String,
    /// The file that was clicked, whose name may not survive as text.
    clicked: Option<PathBuf>,
    takes_focus: bool,
}

#[derive(Clone, Copy)]
enum Choice {
    /// Goes into a folder, and opens a file.
    Enter,
    Open,
    Add,
    Cancel,
}

impl Browser {
    /// It starts beside the file that is shown, or else in the current folder.
    pub fn new(kind: Kind, app: &App) -> Self {
        let shown = match kind {
            Kind::Model => app.models.shown().and_then(|(entry, _)| entry.path.as_deref()),
            Kind::Sky => app.skies.shown().and_then(|(entry, _)| entry.path.as_deref()),
            Kind::Background => app.look.background_file.as_deref(),
        };
        let file = std::path::absolute(shown.unwrap_or("file".as_ref())).unwrap_or_default();
        Self::at(kind, file.parent().unwrap_or(&file))
    }

    fn at(kind: Kind, folder: &Path) -> Self {
        let (items, text) = (listing::list(folder, kind), folder.join("").display().to_string());
        Self {
            kind,
            folder: folder.components().collect(),
            items,
            text,
            clicked: None,
            takes_focus: true,
        }
    }

    /// Says whether it stays open.
    pub fn show(&mut self, context: &Context, app: &mut App) -> bool {
        let shown = app.subject().map(|subject| subject.paths.clone()).unwrap_or_default();
        let size = (context.content_rect().size() - vec2(80.0, 180.0))
            .clamp(vec2(300.0, 60.0), vec2(520.0, 340.0));
        let modal = Modal::new("browser".into()).frame(theme::card().inner_margin(16));
        let modal = modal.show(context, |ui| {
            ui.set_width(size.x);
            let title = match self.kind {
                Kind::Model => "Open a model",
                Kind::Sky => "Open a skybox",
                Kind::Background => "Open a background",
            };
            ui.label(RichText::new(title).size(18.0));
            [self.address(ui), self.list(ui, size.y), self.buttons(ui, !shown.is_empty())]
        });
        let dismissed = modal.should_close().then_some(Choice::Cancel);
        let Some(choice) = modal.inner.into_iter().flatten().next().or(dismissed) else {
            return true;
        };
        let path = self.path();
        match (choice, self.kind) {
            (Choice::Cancel, _) => {}
            (Choice::Enter, _) | (_, Kind::Model | Kind::Background) if path.is_dir() => {
                *self = Self::at(self.kind, &path);
                return true;
            }
            (_, Kind::Sky) => app.open_sky(path),
            (_, Kind::Background) => app.open_background(path),
            (Choice::Add, _) => app.open_models([shown, vec![path]].concat()),
            (_, Kind::Model) => app.open_models(vec![path]),
        }
        false
    }

    fn path(&self) -> PathBuf {
        let typed = || self.folder.join(self.typed_name().unwrap_or(&self.text));
        self.clicked.clone().unwrap_or_else(typed)
    }

    /// What follows the folder in the text, if it still starts with it.
    fn typed_name(&self) -> Option<&str> {
        self.text.strip_prefix(&self.folder.join("").display().to_string())
    }

    fn address(&mut self, ui: &mut Ui) -> Option<Choice> {
        let row = ui.horizontal(|ui| {
            if ui.add_enabled(self.folder.parent().is_some(), Button::new("Up")).clicked() {
                *self = Self::at(self.kind, self.folder.parent()?);
            }
            let field = TextEdit::singleline(&mut self.text).id_salt(&self.folder);
            let field = ui.add(field.desired_width(f32::INFINITY));
            if !ui.is_sizing_pass() && std::mem::take(&mut self.takes_focus) {
                field.request_focus();
            }
            self.clicked.take_if(|_| field.changed());
            widgets::is_entered(&field).then_some(Choice::Enter)
        });
        row.inner
    }

    /// Typing narrows it to the names that hold the text.
    fn list(&mut self, ui: &mut Ui, height: f32) -> Option<Choice> {
        let typed =
            self.typed_name().filter(|_| self.clicked.is_none()).unwrap_or_default().to_lowercase();
        let items =
            Vec::from_iter(self.items.iter().flatten().filter(|item| item.folded.contains(&typed)));
        let mut choice = None;
        let well =
            egui::Frame::new().fill(theme::WELL).corner_radius(theme::RADIUS).inner_margin(4);
        well.show(ui, |ui| {
            ui.set_height(height);
            ui.spacing_mut().item_spacing.y = 0.0;
            match &self.items {
                Err(cause) => drop(ui.colored_label(theme::ERROR, cause.to_string())),
                Ok(_) if items.is_empty() => widgets::note(ui, "Nothing to open here."),
                Ok(_) => {}
            }
            let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            area.show_rows(ui, ROW_HEIGHT, items.len(), |ui, lines| {
                ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                    for item in items.get(lines).unwrap_or_default() {
                        let is_chosen = self.clicked.as_ref() == Some(&item.path);
                        let name = RichText::new(&item.name);
                        let name = if item.is_file {
                            name
                        } else {
                            RichText::new(format!("{}/", item.name)).color(theme::ACCENT)
                        };
                        let button = ui.add(Button::selectable(is_chosen, name).truncate());
                        if button.clicked() {
                            // A second click opens a file, however long after the first.
                            choice = (is_chosen || !item.is_file).then_some(Choice::Enter);
                            (self.clicked, self.text) =
                                (Some(item.path.clone()), item.path.display().to_string());
                        }
                    }
                });
            });
        });
        choice
    }

    fn buttons(&self, ui: &mut Ui, can_add: bool) -> Option<Choice> {
        let names_one = self.typed_name() != Some("");
        let mut buttons = vec![(Choice::Open, "Open", names_one), (Choice::Cancel, "Cancel", true)];
        match self.kind {
            Kind::Model => {
                buttons.insert(1, (Choice::Add, "Add to the scene", names_one && can_add))
            }
            Kind::Sky if !names_one => {
                buttons[0] = (Choice::Open, "Open this folder of six faces", true)
            }
            Kind::Sky | Kind::Background => {}
        }
        let size = vec2(ui.available_width(), 28.0);
        let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            buttons.into_iter().fold(None, |chosen, (choice, label, is_enabled)| {
                let button = Button::new(label).min_size(vec2(80.0, size.y));
                ui.add_enabled(is_enabled, button).clicked().then_some(choice).or(chosen)
            })
        });
        row.inner
    }
}
