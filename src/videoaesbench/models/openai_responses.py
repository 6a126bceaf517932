"""OpenAI's Responses API, for the models that chat completions don't serve."""

from videoaesbench.models.base import Reply
from videoaesbench.models.completion import Completion, Json, dig, served_by, text_in, token_count

_RENAMED = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}
_LEFT_OUT = ("messages", "seed", "logprobs", "top_logprobs", "reasoning_effort")


def from_chat(chat: Json) -> Json:
    """The same request as this body for chat completions."""
    content = chat["messages"][0]["content"]
    turn = content if isinstance(content, str) else list(map(_block, content))
    body: Json = {"input": [{"role": "user", "content": turn}], "store": False}
    if effort := chat.get("reasoning_effort"):
        body["reasoning"] = {"effort": effort}
    return body | {_RENAMED.get(name, name): chat[name] for name in chat if name not in _LEFT_OUT}


def _block(block: Json) -> Json:
    if image := block.get("image_url"):
        detail = image.get("detail", "auto")
        return block | {"type": "input_image", "image_url": image["url"], "detail": detail}
    return block | {"type": f"input_{block['type']}"}


def read(response: Json) -> Completion:
    items = response["output"] if isinstance(response["output"], list) else []
    messages = [item for item in items if dig(item, "type") == "message"]
    answers = [each for each in messages if each.get("phase") != "commentary"]
    refusal = text_in([dig(message, "content", 0, "refusal") for message in answers])
    usage = response.get("usage")
    reply = Reply(
        text=text_in(answers) or refusal,
        finish="refusal" if refusal else "stop",
        reasoning=text_in([item for item in items if item not in answers]) or None,
        input_tokens=token_count(usage, "input_tokens"),
        output_tokens=token_count(usage, "output_tokens"),
        cached_tokens=token_count(usage, "input_tokens_details", "cached_tokens"),
        cache_write_tokens=token_count(usage, "input_tokens_details", "cache_write_tokens"),
        served_by=served_by(response.get("model")),
    )
    return Completion(
        reply,
        reason=text_in(dig(response, "incomplete_details", "reason") or response.get("status")),
        reasoned=bool(token_count(usage, "output_tokens_details", "reasoning_tokens")),
    )
