"""Tiny random checkpoints of real architectures, each with its real processor class."""

import io
import random
from concurrent.futures import ThreadPoolExecutor

import torch
import transformers as tf
from PIL import Image
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from videoaesbench.models.base import Request, VideoFrames
from videoaesbench.video.frame import Frame

CORPUS = "Frame at s: Which light is soft or hard? Describe the colour. Score: user assistant"
TEXT = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "max_position_embeddings": 2048,
    "initializer_range": 0.3,  # Large enough for replies to depend on every frame and position.
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
    "initializer_range": 0.3,
}
MERGING = {  # The vision encoder of Qwen and GLM, which takes frames in pairs.
    "depth": 2,
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_heads": 2,
    "patch_size": 8,
    "out_hidden_size": 32,
    "initializer_range": 0.3,
}
MROPE = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
PIXELS = {"shortest_edge": 256, "longest_edge": 1 << 24}
SQUARE = {"height": 32, "width": 32}

# As LLaVA's do, this one puts all of a turn's images and videos before its text.
HOISTING = (
    "{% for m in messages %}{{ m.role }} {% for kind in ['image', 'video'] %}"
    "{% for p in m.content if p.type == kind %}<{{ kind }}>{% endfor %}{% endfor %}"
    "{% for p in m.content if p.type == 'text' %}{% generation %}{{ '\\n' + p.text }}"
    "{% endgeneration %}{% endfor %}<end>{% endfor %}assistant:"
)


def template(image="", video="", start="<s>"):
    return (
        start + "{% for m in messages %}{{ m.role }}: {% if m.content is string %}{{ m.content }}"
        "{% else %}{% for p in m.content %}{% if p.type == 'image' %}" + image
        + "{% elif p.type == 'video' %}" + video + "{% else %}"
        "{{ p.text }}{% endif %}{% endfor %}{% endif %}<end>{% endfor %}assistant:"
        "{% if think %}<think>{% endif %}"
    )  # fmt: skip


QWEN_CHAT = template(*(f"<|vision_start|><|{k}_pad|><|vision_end|>" for k in ("image", "video")))


def tokenizer(adds_start=False, corpus=CORPUS, **named):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    special = ["<pad>", "<s>", "<end>", "<think>", "</think>", *named.values()]
    trainer = trainers.BpeTrainer(
        special_tokens=special,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([corpus], trainer)
    if adds_start:
        core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return tf.TokenizersBackend(
        tokenizer_object=core,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="<end>",
        extra_special_tokens=named,
    )


def smolvlm():
    words = tokenizer(
        image_token="<image>",
        fake_image_token="<fake_token_around_image>",
        global_image_token="<global-img>",
    )
    images = tf.SmolVLMImageProcessor(
        size={"longest_edge": 96}, max_image_size={"longest_edge": 32}
    )
    config = tf.SmolVLMConfig(
        text_config={"model_type": "llama", "vocab_size": len(words), **TEXT},
        vision_config=VISION,
        image_token_id=words.image_token_id,
        pad_token_id=0,
    )
    videos = tf.SmolVLMVideoProcessor(size=images.size, max_image_size=images.max_image_size)
    return config, tf.SmolVLMProcessor(images, words, videos, 4, template("<image>"))


def llava():
    words = tokenizer(adds_start=True, image_token="<image>")
    config = tf.LlavaConfig(
        text_config={"model_type": "llama", "vocab_size": len(words), **TEXT},
        vision_config={"model_type": "clip_vision_model", **VISION},
        image_token_index=words.image_token_id,
    )
    images = tf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    return config, tf.LlavaProcessor(
        images, words, 8, "default", template("<image>", start=""), num_additional_image_tokens=1
    )


def qwen_words(corpus=CORPUS):
    return tokenizer(
        corpus=corpus,
        image_token="<|image_pad|>",
        video_token="<|video_pad|>",
        vision_start_token="<|vision_start|>",
        vision_end_token="<|vision_end|>",
    )


def qwen(config_class=tf.Qwen3VLConfig, text=None, vision=None, corpus=CORPUS):
    words = qwen_words(corpus)
    config = config_class(
        text_config={
            "vocab_size": len(words),
            "rope_parameters": dict(MROPE),
            **TEXT,
            **(text or {}),
        },
        vision_config={
            **MERGING,
            "num_position_embeddings": 16,
            "deepstack_visual_indexes": [0],
            **(vision or {}),
        },
        image_token_id=words.image_token_id,
        video_token_id=words.video_token_id,
        vision_start_token_id=words.vision_start_token_id,
        vision_end_token_id=words.vision_end_token_id,
    )
    sizes = {"patch_size": config.vision_config.patch_size, "size": PIXELS}
    images, videos = tf.Qwen2VLImageProcessor(**sizes), tf.Qwen3VLVideoProcessor(**sizes)
    return config, tf.Qwen3VLProcessor(images, words, videos, QWEN_CHAT)


def qwen2():
    """Qwen2.5-VL writes no times: they set the positions of a video's tokens."""
    words = qwen_words()
    config = tf.Qwen2_5_VLConfig(
        text_config={"vocab_size": len(words), "rope_parameters": dict(MROPE), **TEXT},
        vision_config={**MERGING, "fullatt_block_indexes": [1], "window_size": 32},
        image_token_id=words.image_token_id,
        video_token_id=words.video_token_id,
        vision_start_token_id=words.vision_start_token_id,
        vision_end_token_id=words.vision_end_token_id,
    )
    images = tf.Qwen2VLImageProcessor(patch_size=8, size=PIXELS)
    videos = tf.Qwen2VLVideoProcessor(patch_size=8, size=PIXELS)
    return config, tf.Qwen2_5_VLProcessor(images, words, videos, QWEN_CHAT)


def glm():
    names = {f"{kind}_token": f"<|{kind}|>" for kind in ("image", "video")}
    for kind in ("image", "video"):
        names[f"{kind}_start_token"] = f"<|begin_of_{kind}|>"
        names[f"{kind}_end_token"] = f"<|end_of_{kind}|>"
    words = tokenizer(**names)
    config = tf.Glm4vConfig(
        text_config={"vocab_size": len(words), "rope_parameters": dict(MROPE), **TEXT},
        vision_config={**MERGING, "image_size": 32},
        **{f"{name}_id": words.convert_tokens_to_ids(token) for name, token in names.items()},
    )
    images = tf.Glm4vImageProcessor(patch_size=8, size=PIXELS)
    videos = tf.Glm4vVideoProcessor(patch_size=8, size=PIXELS)
    chat = template(*(f"<|begin_of_{k}|><|{k}|><|end_of_{k}|>" for k in ("image", "video")))
    return config, tf.Glm4vProcessor(images, words, videos, chat)


def onevision():
    words, grids = tokenizer(image_token="<image>", video_token="<video>"), [[32, 64], [64, 64]]
    config = tf.LlavaOnevisionConfig(
        text_config={"model_type": "qwen2", "vocab_size": len(words), **TEXT},
        vision_config={"model_type": "siglip_vision_model", **VISION},
        image_token_index=words.image_token_id,
        video_token_index=words.video_token_id,
        image_grid_pinpoints=grids,
    )
    images = tf.LlavaOnevisionImageProcessor(size=SQUARE, image_grid_pinpoints=grids)
    videos = tf.LlavaOnevisionVideoProcessor(size=SQUARE)
    return config, tf.LlavaOnevisionProcessor(images, words, videos, 16, "full", HOISTING)


def internvl():
    words = tokenizer(
        start_image_token="<img>",
        end_image_token="</img>",
        context_image_token="<IMG_CONTEXT>",
        video_token="<video>",
    )
    config = tf.InternVLConfig(
        text_config={"model_type": "qwen2", "vocab_size": len(words), **TEXT},
        vision_config=VISION,
        image_token_id=words.context_image_token_id,
        image_seq_length=4,
        tie_word_embeddings=False,
    )
    images, videos = tf.GotOcr2ImageProcessor(size=SQUARE), tf.InternVLVideoProcessor(size=SQUARE)
    chat = template("<IMG_CONTEXT>", "<video>")
    return config, tf.InternVLProcessor(images, words, videos, 4, chat)


def molmo():
    names = {
        "image_patch": "<im_patch>",
        "image_start_token": "<im_start>",
        "image_end_token": "<im_end>",
        "low_res_image_start_token": "<low_res_im_start>",
        "frame_start_token": "<frame_start>",
        "frame_end_token": "<frame_end>",
    }
    more = {
        "image_token": "<|image|>",
        "video_token": "<|video|>",
        "a": "<im_col>",
        "b": "<im_low>",
    }
    words = tokenizer(**names, **more)
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 8}
    small = {"hidden_size": 16, "intermediate_size": 32, "initializer_range": 0.3, **heads}
    config = tf.Molmo2Config(
        text_config={"vocab_size": len(words), "additional_vocab_size": 2, **TEXT},
        vision_config=VISION | small | {"image_size": [32, 32], "num_position_embeddings": 16},
        adapter_config=small | {"vision_feature_layer": [1, 0], "text_hidden_size": 32},
        initializer_range=0.3,
        **{f"{name}_id": words.convert_tokens_to_ids(token) for name, token in names.items()},
    )
    images = tf.Molmo2ImageProcessor(size=SQUARE, patch_size=8, overlap_margins=[1, 1])
    videos = tf.Molmo2VideoProcessor(size=SQUARE, patch_size=8)
    return config, tf.Molmo2Processor(images, videos, words, template("<|image|>", "<|video|>"))


def gemma4():
    names = ("image", "boi", "eoi", "audio", "boa", "eoa")
    words = tokenizer(video_token="<|video|>", **{f"{name}_token": f"<{name}>" for name in names})
    layers = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
    per_layer = {"vocab_size_per_layer_input": len(words), "hidden_size_per_layer_input": 4}
    config = tf.Gemma4Config(
        text_config={"vocab_size": len(words), **TEXT, **layers, **per_layer},
        vision_config=VISION | {"head_dim": 8, "num_key_value_heads": 2},
        tie_word_embeddings=False,
        **{f"{n}_token_id": getattr(words, f"{n}_token_id") for n in ("video", *names[:4])},
    )
    sizes = {"patch_size": 8, "max_soft_tokens": 70}
    images, videos = tf.Gemma4ImageProcessor(**sizes), tf.Gemma4VideoProcessor(**sizes)
    sound, chat = tf.Gemma4AudioFeatureExtractor(), template("<image>", "<|video|>")
    return config, tf.Gemma4Processor(sound, images, words, videos, chat)


def hybrid():
    """Qwen3.5: its linear attention has a state that can't be cut back to a prefix."""
    text = {
        "layer_types": ["linear_attention", "full_attention"],
        "linear_key_head_dim": 8,
        "linear_value_head_dim": 8,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 2,
        "partial_rotary_factor": 1.0,
    }
    return qwen(tf.Qwen3_5Config, text)


def gemma():
    """Sliding windows, and frames whose tokens see each other both ways."""
    words = tokenizer(image_token="<soft>", boi_token="<boi>", eoi_token="<eoi>")
    layers = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
    config = tf.Gemma3Config(
        text_config={"vocab_size": len(words), **TEXT, **layers},
        vision_config=VISION,
        mm_tokens_per_image=4,
        image_token_index=words.image_token_id,
        boi_token_index=words.boi_token_id,
        eoi_token_index=words.eoi_token_id,
        tie_word_embeddings=False,
    )
    images = tf.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    return config, tf.Gemma3Processor(images, words, template("<boi>"), image_seq_length=4)


def llama():
    words = tokenizer()
    words.chat_template = template()
    return tf.LlamaConfig(vocab_size=len(words), **TEXT), words


FAMILIES = {build.__name__: build for build in (smolvlm, llava, qwen, hybrid, gemma, llama)}
VIDEO_FAMILIES = {
    build.__name__: build
    for build in (smolvlm, qwen, qwen2, hybrid, glm, onevision, internvl, molmo, gemma4)
}
BUILDERS = FAMILIES | VIDEO_FAMILIES


def save(family, folder):
    config, processor = BUILDERS[family]()
    torch.manual_seed(0)
    model = auto_class(family).from_config(config)
    for weight in model.parameters():
        if weight.ndim > 1 and not weight.any():  # Gemma's projector starts at zero, and so blind.
            torch.nn.init.normal_(weight)
    # Several end tokens give replies of several lengths.
    model.generation_config = tf.GenerationConfig(
        eos_token_id=[2, *range(45, 300, 25)], pad_token_id=0, repetition_penalty=1.2
    )
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def auto_class(family):
    return tf.AutoModelForCausalLM if family == "llama" else tf.AutoModelForImageTextToText


def frame(seed, size=(64, 48)):
    image = Image.frombytes("RGB", (4, 3), random.Random(seed).randbytes(36)).resize(size)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG")
    return Frame(seed / 10, jpeg.getvalue(), *size)


def request(prompt, video=None, frames=2, **more):
    parts = []
    if video is not None:
        size = (64, 48) if video % 2 else (32, 64)
        parts.append("Here is a video.")
        for index in range(frames):
            parts += [f"Frame at {index} s:", frame(video * 100 + index, size)]
    return Request((*parts, prompt), **more)


def conversation(asked):
    """A request as transformers' own chat methods take it."""

    def entry(index, part):
        if isinstance(part, str):
            return {"type": "text", "text": ("\n" if index else "") + part}
        images = Request((part,)).images
        if isinstance(part, VideoFrames):
            return {"type": "video", "video": images}
        return {"type": "image", "image": images[0]}

    return [{"role": "user", "content": [entry(*pair) for pair in enumerate(asked.parts)]}]


def ask_all(model, requests):
    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(model.ask, requests))
