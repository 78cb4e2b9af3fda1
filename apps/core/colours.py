"""From a site's one colour to shades on which, and in which, text can be read.

Each shade keeps the hue and the saturation, and is the nearest whose luminance is within its
bounds. The bounds give WCAG's contrast of 4.5 against the surfaces of the public stylesheets.
"""

import colorsys

LUMINANCES = {
    "accent": (0, 0.14),  # Text on a light page, and the ground of white text.
    "bright": (0.4, 1),  # Text on a dark page, and the ground of `deep` text.
    "deep": (0, 0.012),
    "dusk": (0.03, 0.04),  # A surface that stands out from a dark page.
    "rich": (0, 0.1),  # The ground of white or `glow` text.
    "glow": (0.72, 1),
}
STEPS = 512


def luminance(colour: str) -> float:
    """WCAG's relative luminance of a colour such as `#c8102e`, from 0 to 1."""
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _rgb(colour))
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def shades(colour: str) -> dict[str, str]:
    hue, lightness, saturation = colorsys.rgb_to_hls(*_rgb(colour))
    steps = sorted((step / STEPS for step in range(STEPS + 1)), key=lambda s: abs(s - lightness))
    others = (_hex(colorsys.hls_to_rgb(hue, step, saturation)) for step in steps)
    nearest_first = {shade: luminance(shade) for shade in [colour, *others]}
    return {
        name: next(shade for shade, light in nearest_first.items() if low <= light <= high)
        for name, (low, high) in LUMINANCES.items()
    }


def _rgb(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour.removeprefix("#"))]


def _hex(rgb: tuple[float, float, float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in rgb).hex()
