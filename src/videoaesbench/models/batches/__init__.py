"""The services' batch APIs, which answer within a day at half the price."""

from videoaesbench.models.anthropic import AnthropicModel
from videoaesbench.models.base import Model
from videoaesbench.models.batches.anthropic import AnthropicBatches
from videoaesbench.models.batches.base import BatchService
from videoaesbench.models.batches.gemini import GeminiBatches
from videoaesbench.models.batches.openai import OpenAIBatches
from videoaesbench.models.gemini import GeminiModel
from videoaesbench.models.hosted import HostedModel
from videoaesbench.models.openai import OpenAIModel


def batch_service(model: Model) -> BatchService[HostedModel] | None:
    """None for a model that has no batches. The clouds' need storage buckets, so count as none."""
    if not isinstance(model, HostedModel) or model.service.login:
        return None
    if isinstance(model, OpenAIModel):
        return OpenAIBatches(model)
    if isinstance(model, AnthropicModel):
        return AnthropicBatches(model)
    return GeminiBatches(model) if isinstance(model, GeminiModel) else None
