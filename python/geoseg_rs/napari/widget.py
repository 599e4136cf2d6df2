"""Choose a layer, a method and its settings, and get a labels layer."""

from functools import partial
from typing import Any, Literal, get_args, get_origin

import napari
from magicgui.widgets import CheckBox, ComboBox, Container, LineEdit, PushButton, TextEdit
from napari.layers import Image as ImageLayer
from napari.layers import Labels
from napari.qt.threading import create_worker

from geoseg_rs.image import Image
from geoseg_rs.pipeline.segment import DEFAULT_METHOD, segment
from geoseg_rs.registry.discovery import all_methods
from geoseg_rs.registry.settings import REQUIRED, Setting
from geoseg_rs.segmentation import Segmentation

_AXES = {2: "YX", 3: "ZYX", 4: "TZYX", 5: "TCZYX"}
_PLACEMENT = ("scale", "translate", "rotate", "shear", "units")


class SegmentWidget(Container[Any]):
    """The dock widget. The method runs off the GUI thread."""

    def __init__(self, napari_viewer: napari.Viewer) -> None:
        self._viewer, self._methods = napari_viewer, all_methods()
        polarities = [("as the method says", None), ("bright", "bright"), ("dark", "dark")]
        self.image = ComboBox(label="image", choices=partial(self._layers, (ImageLayer,), False))
        self.mask = ComboBox(
            label="mask", choices=partial(self._layers, (Labels, ImageLayer), True)
        )
        self.axes = LineEdit(label="axes", tooltip="Letters of TCZYX. Three axes are ZYX if empty.")
        self.method = ComboBox(label="method", choices=list(self._methods), value=DEFAULT_METHOD)
        self.foreground = ComboBox(label="foreground", choices=polarities)
        self.settings: Container[Any] = Container(label="settings")
        self.run = PushButton(text="Segment")
        self.message = TextEdit(label="")
        self.message.read_only = True
        choices = [self.image, self.mask, self.axes, self.method, self.foreground]
        super().__init__(widgets=[*choices, self.settings, self.run, self.message])
        self.method.changed.connect(self._show_settings)
        self.run.clicked.connect(self._start)
        self._show_settings()

    def _layers(self, kinds: tuple[type, ...], optional: bool, _: object) -> list[tuple[str, Any]]:
        fitting: list[Any] = [layer for layer in self._viewer.layers if isinstance(layer, kinds)]
        return [("none", None)] * optional + [(layer.name, layer) for layer in fitting]

    def _show_settings(self) -> None:
        method = self._methods[self.method.value]
        self.settings.clear()
        self.settings.extend([self._field(setting) for setting in method.settings.values()])
        self._say(method.description)

    def _field(self, setting: Setting) -> Any:
        common: dict[str, Any] = {"name": f"setting_{setting.name}", "label": setting.name}
        common["tooltip"] = f"{setting.help} Takes {setting.accepts}."
        kind, *others = setting.kinds
        if setting.takes_array:
            return ComboBox(choices=partial(self._layers, (Labels,), True), **common)
        if kind is bool and not others:
            return CheckBox(value=setting.default is True, **common)
        default = "" if setting.default is REQUIRED else str(setting.default)
        if get_origin(kind) is Literal and not others:
            choices = [str(choice) for choice in get_args(kind)]
            return ComboBox(choices=choices, value=default or choices[0], **common)
        return LineEdit(value=default, **common)

    def _start(self) -> None:
        layer, method = self.image.value, self._methods[self.method.value]
        if layer is None:
            return self._say("Open an image first.")
        try:
            settings = {
                name: method.parse(name, field.value)
                if isinstance(field.value, str)
                else _data(field.value)
                for name, field in zip(method.settings, self.settings, strict=True)
            }
        except ValueError as error:
            return self._say(error)
        axes = self.axes.value.strip().upper() or _AXES.get(layer.ndim, "")
        spacing = {axis: abs(float(step)) for axis, step in zip(axes, layer.scale, strict=False)}
        image = Image(_data(layer), axes + "S" * layer.rgb, spacing)
        given = {"mask": _data(self.mask.value), "foreground": self.foreground.value}
        self.run.enabled = False
        self._say(f"Running {method.name}…")
        callbacks = {"returned": partial(self._show, layer), "errored": self._say}
        callbacks["finished"] = partial(setattr, self.run, "enabled", True)
        create_worker(partial(segment, image, method, **given, **settings), _connect=callbacks)
        return None

    def _show(self, source: ImageLayer, seg: Segmentation) -> None:
        placement = {name: getattr(source, name) for name in _PLACEMENT}
        placement["affine"] = source.affine.affine_matrix
        name = f"{source.name} {seg.method}"
        self._viewer.add_layer(Labels(seg.labels, name=name, metadata=seg.params, **placement))
        found = {
            "status": seg.details["status"],
            "thresholds": seg.thresholds or None,
            **seg.params,
        }
        self._say(
            "\n".join(f"{key}: {value!s:.60}" for key, value in found.items() if value is not None)
        )

    def _say(self, message: object) -> None:
        # Plain, since a layer's name or an error may look like markup.
        self.message.native.setPlainText(str(message))


def _data(value: Any) -> Any:
    """Return a layer's full-size array, and any other value as it is."""
    if not isinstance(value, ImageLayer | Labels):
        return value
    return value.data[0] if value.multiscale else value.data
