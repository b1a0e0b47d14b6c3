<?xml version="1.0" encoding="UTF-8"?>
<!-- The formats that shared-mime-info has no type for. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/vnd.ply">
    <comment>PLY model</comment>
    <alias type="application/x-ply"/>
    <alias type="model/x-ply"/>
    <magic>
      <match type="string" offset="0" value="ply\nformat "/>
      <match type="string" offset="0" value="ply\r\nformat "/>
    </magic>
    <glob pattern="*.ply"/>
  </mime-type>
  <mime-type type="application/vnd.fbx">
    <comment>FBX model</comment>
    <magic>
      <match type="string" offset="0" value="Kaydara FBX Binary"/>
    </magic>
    <glob pattern="*.fbx"/>
  </mime-type>
  <mime-type type="application/vnd.off">
    <comment>OFF model</comment>
    <glob pattern="*.off"/>
  </mime-type>
  <mime-type type="model/vnd.collada+xml">
    <comment>COLLADA model</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.dae"/>
  </mime-type>
  <mime-type type="model/x-collada+zip">
    <comment>COLLADA archive</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.zae"/>
  </mime-type>
  <mime-type type="model/x-usd">
    <comment>USD scene</comment>
    <magic>
      <match type="string" offset="0" value="PXR-USDC"/>
    </magic>
    <glob pattern="*.usd"/>
    <glob pattern="*.usdc"/>
  </mime-type>
  <mime-type type="model/vnd.usda">
    <comment>USD scene as text</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.usda"/>
  </mime-type>
  <mime-type type="model/vnd.usdz+zip">
    <comment>USD archive</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.usdz"/>
  </mime-type>
  <!-- Without `mtllib` near its start, an OBJ model would be taken for a Tgif drawing. -->
  <mime-type type="model/obj">
    <magic priority="20">
      <match type="string" offset="0" value="v "/>
      <match type="string" offset="0:2048" value="\nv "/>
    </magic>
  </mime-type>
</mime-info>
