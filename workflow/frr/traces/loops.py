"""Detecting a response that has fallen into a loop."""

_MIN_REPEATS = 3
_MIN_CHARACTERS = 400
_TAIL_LENGTH = 40


def ends_in_loop(response: str) -> bool:
    """Whether a response ends by repeating one passage verbatim.

    The repetition must run for at least 3 copies and at least 400 characters.
    """
    tail = response[-_TAIL_LENGTH:]
    end = len(response)
    # Each earlier occurrence of the tail gives one possible period.
    while (start := response.rfind(tail, 0, end - 1)) >= 0:
        end = start + _TAIL_LENGTH
        period = len(response) - end
        span = max(_MIN_REPEATS * period, _MIN_CHARACTERS)
        if span > len(response):
            return False
        if response[-span:-period] == response[period - span :]:
            return True
    return False
