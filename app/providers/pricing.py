"""What a call used and cost."""

from app.providers.prompt import Tokens
from app.providers.spec import Price
from app.providers.trail import Call


def charge(call: Call, tokens: Tokens | None, price: Price | None) -> None:
    """Note the usage on the call. With no price the cost is the provider's own figure, or unknown."""
    if tokens is None:
        return
    call.input_tokens, call.output_tokens, call.cost = tokens.input, tokens.output, tokens.cost
    if price:
        call.cost = (
            max(0, tokens.input - tokens.cache_read - tokens.cache_write) * price.input
            + tokens.cache_read * (price.input if price.cached_input is None else price.cached_input)
            + tokens.cache_write * (price.input if price.cache_write is None else price.cache_write)
            + tokens.output * price.output
        ) / 1e6
