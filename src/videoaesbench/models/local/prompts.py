"""From a request to the tokens and pixels that the model is given."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from videoaesbench.models.base import CallError, Fault, Part, Request, VideoFile, VideoFrames
from videoaesbench.models.local.clips import EncodedClip, Shown, shown_in
from videoaesbench.models.local.network import Network
from videoaesbench.models.local.vision import replaying

KINDS = ("image", "video")
# For a model with no chat template: the parts in order, and nothing else.
_BARE_TEMPLATE = (
    "{% set content = messages[0].content %}"
    "{% if content is string %}{{ bos_token or '' }}{{ content }}{% else %}"
    "{% for part in content %}"
    "{{ part.text or (video_token if part.type == 'video' else image_token) }}"
    "{% endfor %}{% endif %}{{ '\\n' }}"
)


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    inputs: dict[str, Any]  # All that the processor made.
    shown: Shown = ()
    frames_end: int = 0  # The tokens from here on are text.
    # The vision encoder's output for each kind of media, shared by the prompts on one video.
    encoded: Mapping[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))


class Prompter:
    """Runs the model's own template and processor. For one thread at a time."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._processor = processor = network.processor
        self._readers = {
            kind: reader
            for kind in KINDS
            if (reader := getattr(processor, f"{kind}_processor", None)) is not None
        }
        self._placeholders = {k: str(getattr(processor, f"{k}_token", None) or "") for k in KINDS}
        ids = (getattr(network.model.config, f"{kind}_token_id", None) for kind in KINDS)
        self._slot_ids = {token for token in ids if token is not None}
        self._template = None
        if not processor.chat_template:
            self._template = network.tokenizer.chat_template or _BARE_TEMPLATE
        self._control = lru_cache(partial(_control_tokens, network.tokenizer))
        self._clip = lru_cache(maxsize=2)(partial(EncodedClip, processor))

    def prompt(self, request: Request) -> Prompt:
        self._check_media(request)
        shown, text = shown_in(request), self._render(request)
        inputs = self._process(text, shown)
        ids = inputs["input_ids"][0].tolist()
        slots = [index for index, token in enumerate(ids) if token in self._slot_ids]
        if shown and not self._all_shown(shown, text, len(slots), inputs):
            frames = len(request.frames)
            raise CallError(
                f"the model's template or processor left out some of the {frames} frames",
                Fault.REJECTED,
            )
        context = self.network.context
        if context and len(ids) >= context:
            advice = "; use fewer or smaller frames" if shown else ""
            raise CallError(
                f"the prompt has {len(ids):,} tokens and the model takes {context:,}{advice}",
                Fault.REJECTED,
            )
        if not shown:
            return Prompt(ids, inputs)
        frames_end = slots[-1] + 1 if slots else len(ids)
        return Prompt(ids, inputs, shown, frames_end, self._clip(shown).encoded)

    def _check_media(self, request: Request) -> None:
        if any(isinstance(part, VideoFile) for part in request.parts):
            raise CallError("a local model takes frames, not a whole video", Fault.FATAL)
        if request.frames and not self._readers:
            raise CallError("this model reads only text, so it can't be shown frames", Fault.FATAL)
        if "video" in map(_kind, request.parts) and "video" not in self._readers:
            raise CallError("this model has no video input; leave out --native-video", Fault.FATAL)

    def _render(self, request: Request) -> str:
        at_once = request.must_choose or request.weigh
        arguments: dict[str, Any] = {"image_token": self._placeholders["image"]}
        arguments |= {"video_token": self._placeholders["video"]}
        arguments |= {"enable_thinking": False} if at_once else {}
        text: str = self._processor.apply_chat_template(
            [{"role": "user", "content": self._content(request)}],
            chat_template=self._template,
            add_generation_prompt=True,
            tokenize=False,
            **arguments | self.network.template_arguments,
        )
        if at_once and re.search(r"<think>\s*$", text):  # The template can't turn thinking off.
            text += "\n</think>\n\n"
        return text

    def _content(self, request: Request) -> str | list[dict[str, str]]:
        kinds = {_kind(part) for part in shown_in(request)}
        control = self._control(*(self._placeholders[kind] for kind in sorted(kinds | {"image"})))
        if not self._readers:
            return _as_text(request.text, control)
        content = [  # Templates put nothing between parts, so each text starts a line.
            {"type": "text", "text": ("\n" if index else "") + _as_text(part, control)}
            if isinstance(part, str)
            else {"type": _kind(part)}
            for index, part in enumerate(request.parts)
        ]
        inline = self.network.hoisted
        if kinds and kinds <= inline.keys():
            joined = "".join(inline.get(part["type"], part.get("text", "")) for part in content)
            return [{"type": "text", "text": joined}]
        return content

    def _process(self, text: str, shown: Shown) -> dict[str, Any]:
        start = self.network.tokenizer.bos_token
        if self._readers:
            adds_start = not (start and text.startswith(start))
        else:  # Chat templates of text models write their own first token.
            adds_start = self.network.model.config.is_encoder_decoder
        options = {"add_special_tokens": adds_start, "truncation": False, "return_tensors": "pt"}
        if not shown:
            return dict(self._processor(text=[text], **options))
        clip = self._clip(shown)
        # The processor sees every whole prompt, yet resizes a video's frames only once.
        with ExitStack() as stack:
            for kind, reader in self._readers.items():
                stack.enter_context(replaying(reader, "preprocess", clip.processed[kind]))
            return dict(self._processor(text=[text], **clip.arguments, **options))

    def _all_shown(self, shown: Shown, text: str, slots: int, inputs: dict[str, Any]) -> bool:
        """The model itself checks that the pixels fill the slots exactly."""
        kinds = [_kind(part) for part in shown]
        return (
            all(  # There are no placeholders if the processor writes them itself.
                text.count(self._placeholders[kind] or "\0") in (0, kinds.count(kind))
                for kind in set(kinds)
            )
            and (not self._slot_ids or slots >= len(shown))
            and any(re.search("pixel|image|patch", name) for name in inputs)
        )


def _kind(part: Part) -> str:
    return "text" if isinstance(part, str) else KINDS[isinstance(part, VideoFrames)]


def _as_text(text: str, control: re.Pattern[str]) -> str:
    """Break control tokens with a zero-width space, so that none is obeyed."""
    text = text.encode(errors="replace").decode()  # Tokenizers refuse lone surrogates.
    return control.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", text)


def _control_tokens(tokenizer: Any, *placeholders: str) -> re.Pattern[str]:
    added = tokenizer.added_tokens_decoder.values()
    tokens = {token.content for token in added if token.special or token.content.startswith("<|")}
    longest_first = sorted(tokens.union(placeholders), key=len, reverse=True)
    return re.compile("|".join(re.escape(t) for t in longest_first if len(t) > 1) or "(?!)")
