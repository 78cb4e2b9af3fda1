"""The forward pass of musicnn (Pons and Serra, 2019), in float32.

Training left most of the published filters dead: their weights are all but zero, and their output
is a constant. Those are never run. Their constants are folded into the layers that read them.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.checkpoint import Checkpoint, Layer
from apps.tagging.taggers.listener.convolutions import TemporalFilters, TimbralFilters, padded
from apps.tagging.taggers.listener.spectrogram import BANDS

PATCH_FRAMES = 187
# A filter is dead if no input within ±1 can move its normalised output by this much.
DEAD_GAIN = 0.02


class Network:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        first_layers = [*checkpoint.timbral, *checkpoint.temporal]
        self._front = [_PeakLayer(layer.only(_live(layer))) for layer in first_layers]
        self._live = np.concatenate([_live(layer) for layer in first_layers])
        self._at_rest = np.concatenate([layer.at_rest for layer in first_layers])

        reader = checkpoint.middle[0]
        self._live_readers = _live(reader)
        self._live_kernel = reader.kernel[:, self._live][..., self._live_readers].copy()
        dead = np.tile(self._at_rest[~self._live], (1, PATCH_FRAMES, 1))
        self._dead_products = _convolve(dead, reader.kernel[:, ~self._live])

    def logits(self, patches: Floats) -> Floats:
        """Turn (patch, PATCH_FRAMES, BANDS) compressed mel power into (patch, label) logits."""
        weights = self._checkpoint
        patches = weights.before(patches)
        front = np.concatenate([layer(patches) for layer in self._front], axis=2)

        products = self._dead_products.repeat(len(patches), axis=0)
        products[..., self._live_readers] += _convolve(front, self._live_kernel)
        middle = [weights.middle[0].activate(products)]
        for layer in weights.middle[1:]:
            middle.append(middle[-1] + layer.activate(_convolve(middle[-1], layer.kernel)))

        pooled_front = np.tile(self._at_rest[:, None], (len(patches), 1, 2))
        pooled_front[:, self._live] = _pool(front)
        pooled = np.hstack([pooled_front, *map(_pool, middle)]).reshape(len(patches), -1)
        hidden = weights.hidden.activate(weights.pooled(pooled) @ weights.hidden.kernel)
        return hidden @ weights.output_kernel + weights.output_bias


class _PeakLayer:
    """A first layer with its pooling over frequency.

    Activation is monotonic, so it is applied to the peak alone. Where it falls, the peak of the
    output is at the trough of the response, which is minus the peak of the negated filter.
    """

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._signs = np.sign(layer.after.scale)
        kernel = layer.kernel * self._signs
        is_temporal = kernel.shape[1] == 1
        self._filters = TemporalFilters(kernel) if is_temporal else TimbralFilters(kernel, BANDS)

    def __call__(self, patches: Floats) -> Floats:
        peaks = np.stack([self._filters.peaks(patch) for patch in patches])
        return self._layer.activate(peaks * self._signs)


def _live(layer: Layer) -> np.ndarray:
    return np.abs(layer.kernel * layer.after.scale).sum(axis=(0, 1)) > DEAD_GAIN


def _convolve(x: Floats, kernel: Floats) -> Floats:
    """Slide a (frame, channel, filter) kernel along (patch, frame, channel) maps."""
    span, channels, filters = kernel.shape
    rows = padded(x, span).reshape(len(x), -1)
    windows = sliding_window_view(rows, span * channels, axis=1)[:, ::channels]
    return np.ascontiguousarray(windows) @ kernel.reshape(-1, filters)


def _pool(x: Floats) -> Floats:
    """Return the (patch, channel, 2) maximum and mean over time."""
    return np.stack([x.max(axis=1), x.mean(axis=1)], axis=2)
