"""HDR and wide-gamut colour, brought into the range of an ordinary display."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Light = NDArray[np.floating[Any]]

_PQ, _HLG = 16, 18  # Code points of ITU-T H.273.
_UNIT_NITS = 320  # Sets the exposure, to agree with FFmpeg's perceptual mapping.
_PEAK = 1000 / _UNIT_NITS  # The light that becomes white.
_GAMMA = 2.4

_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593], np.float32)
_FROM_BT2020 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
_FROM_P3 = [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]]
_TO_BT709 = {1: np.eye(3), 11: _FROM_P3, 12: _FROM_P3}


def to_sdr(rgb48: NDArray[Any], transfer: int, primaries: int) -> NDArray[np.uint8]:
    """The same fixed curve serves every frame, so that a change of light stays visible."""
    light = _linear(transfer).take(rgb48)
    if transfer == _HLG:  # The signal is scene light; this is a 1,000-nit display's rendering.
        light *= ((light @ _BT2020_LUMA) ** 0.2)[..., None]
        light *= _PEAK
    light = light @ np.array(_TO_BT709.get(primaries, _FROM_BT2020), np.float32).T
    if transfer in (_PQ, _HLG):
        brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2])
        # Reinhard's curve, with one gain for all three channels, which keeps the hue.
        gain = (1 + brightest / _PEAK**2) / (1 + brightest)
        light *= np.minimum(gain, 1 / brightest.clip(1, None))[..., None]
    signal: NDArray[np.uint8] = (light.clip(0, 1) ** (1 / _GAMMA) * 255 + 0.5).astype(np.uint8)
    return signal


@cache
def _linear(transfer: int) -> Light:
    """Light for each 16-bit signal, by ITU-R BT.2100."""
    signal = np.linspace(0, 1, 1 << 16)
    if transfer == _PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        light = ratio ** (1 / 0.1593017578125) * 10_000 / _UNIT_NITS
    elif transfer == _HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, upper)
    else:
        light = signal**_GAMMA
    return light.astype(np.float32)
