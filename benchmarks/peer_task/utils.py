"""The fastest way that we found to give lmms-eval 16 frames of at most 512 px."""

from lmms_eval.models.model_utils.load_video import read_video
from PIL import Image


def frames(doc):
    pictures = read_video(doc["video"], num_frm=16, backend="torchcodec")
    images = [Image.fromarray(picture) for picture in pictures]
    for image in images:
        image.thumbnail((512, 512), Image.Resampling.BILINEAR)
    return images


def prompt(doc):
    options = map("{}. {}".format, "ABCD", doc["options"])
    return "\n".join([doc["question"], *options, "Answer with the letter only."])
