"""From a request to the tokens and pixels that the model is given."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from videoaesbench.models.base import CallError, Fault, Request, VideoFile
from videoaesbench.models.local.network import Network
from videoaesbench.models.local.vision import replaying
from videoaesbench.video.frame import Frame

# Each family's name for cutting an image into tiles, which would multiply a frame's tokens.
_TILING = (
    "crop_to_patches",
    "do_image_splitting",
    "do_pan_and_scan",
    "do_split_image",
    "slice_mode",
    "split_image",
)
# For a model with no chat template: the parts in order, and nothing else.
_BARE_TEMPLATE = (
    "{% set content = messages[0].content %}"
    "{% if content is string %}{{ bos_token or '' }}{{ content }}{% else %}"
    "{% for part in content %}{{ part.text or image_token }}{% endfor %}{% endif %}{{ '\\n' }}"
)


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    frames: tuple[Frame, ...]
    frames_end: int  # The tokens from here on are text.
    inputs: dict[str, Any]  # All that the processor made.
    encoded: dict[int, Any]  # The vision encoder's output, shared by the prompts on one video.


@dataclass
class _Clip:
    """A video's images, and what the image processor and the vision encoder make of them."""

    images: list[Any]
    processed: dict[int, Any] = field(default_factory=dict)
    encoded: dict[int, Any] = field(default_factory=dict)


class Prompter:
    """Runs the model's own template and processor. For one thread at a time."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._processor = processor = network.processor
        self._images = getattr(processor, "image_processor", None)
        self._image_id = getattr(network.model.config, "image_token_id", None)
        self._placeholder = str(getattr(processor, "image_token", None) or "")
        self._template = None
        if not processor.chat_template:
            self._template = network.tokenizer.chat_template or _BARE_TEMPLATE
        self._control = _control_tokens(network.tokenizer, self._placeholder)
        self._clip = lru_cache(maxsize=2)(lambda frames: _Clip(Request(frames).images))

    def prompt(self, request: Request) -> Prompt:
        frames = tuple(request.frames)
        if any(isinstance(part, VideoFile) for part in request.parts):
            raise CallError("a local model takes frames, not a whole video", Fault.FATAL)
        if frames and self._images is None:
            raise CallError("this model reads only text, so it can't be shown frames", Fault.FATAL)
        text = self._render(request)
        inputs = self._process(text, frames)
        ids = inputs["input_ids"][0].tolist()
        slots = [index for index, token in enumerate(ids) if token == self._image_id]
        if frames and not self._all_shown(len(frames), text, len(slots), inputs):
            raise CallError(
                f"the model's template or processor left out some of the {len(frames)} frames",
                Fault.REJECTED,
            )
        context = self.network.context
        if context and len(ids) >= context:
            advice = "; use fewer or smaller frames" if frames else ""
            raise CallError(
                f"the prompt has {len(ids):,} tokens and the model takes {context:,}{advice}",
                Fault.REJECTED,
            )
        if not frames:
            return Prompt(ids, (), 0, inputs, {})
        frames_end = slots[-1] + 1 if slots else len(ids)
        return Prompt(ids, frames, frames_end, inputs, self._clip(frames).encoded)

    def _render(self, request: Request) -> str:
        content: str | list[dict[str, str]] = self._as_text(request.text)
        if self._images is not None:
            content = [  # Templates put nothing between parts, so each text starts a line.
                {"type": "text", "text": ("\n" if index else "") + self._as_text(part)}
                if isinstance(part, str)
                else {"type": "image"}
                for index, part in enumerate(request.parts)
            ]
        at_once = bool(request.choices) and (request.must_choose or request.weigh)
        arguments = {"enable_thinking": False} if at_once or request.must_choose else {}
        text: str = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            chat_template=self._template,
            add_generation_prompt=True,
            tokenize=False,
            **{"image_token": self._placeholder} | arguments | self.network.template_arguments,
        )
        if at_once and re.search(r"<think>\s*$", text):  # The template can't turn thinking off.
            text += "\n</think>\n\n"
        return text

    def _as_text(self, text: str) -> str:
        """Break control tokens with a zero-width space, so that none is obeyed."""
        text = text.encode(errors="replace").decode()  # Tokenizers refuse lone surrogates.
        return self._control.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", text)

    def _process(self, text: str, frames: tuple[Frame, ...]) -> dict[str, Any]:
        start = self.network.tokenizer.bos_token
        if self._images is None:  # Chat templates of text models write their own first token.
            adds_start = self.network.model.config.is_encoder_decoder
        else:
            adds_start = not (start and text.startswith(start))
        options = {"add_special_tokens": adds_start, "truncation": False, "return_tensors": "pt"}
        if not frames:
            return dict(self._processor(text=[text], **options))
        options |= {switch: False for switch in _TILING if hasattr(self._images, switch)}
        clip = self._clip(frames)
        # The processor sees every whole prompt, yet resizes a video's frames only once.
        with replaying(self._images, "preprocess", clip.processed):
            return dict(self._processor(text=[text], images=[clip.images], **options))

    def _all_shown(self, frames: int, text: str, slots: int, inputs: dict[str, Any]) -> bool:
        """The model itself checks that the pixels fill the slots exactly."""
        placeholders = text.count(self._placeholder) if self._placeholder else 0
        return (
            placeholders in (0, frames)  # None, if the processor writes them itself.
            and (self._image_id is None or slots >= frames)
            and any(re.search("pixel|image|patch", name) for name in inputs)
        )


def _control_tokens(tokenizer: Any, placeholder: str) -> re.Pattern[str]:
    added = tokenizer.added_tokens_decoder.values()
    tokens = {token.content for token in added if token.special or token.content.startswith("<|")}
    longest_first = sorted(tokens | {placeholder}, key=len, reverse=True)
    return re.compile("|".join(re.escape(t) for t in longest_first if len(t) > 1) or "(?!)")
