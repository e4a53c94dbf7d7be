"""Let an edited request share the prefix cache up to its first edit, in vLLM's scheduler.

vLLM salts either all of a request's blocks or none. An edited request arrives salted, so it is safe
without this module. Here its salt is moved to the first block that an edit can change.
"""

from functools import partial
from hashlib import sha256
from typing import Any

from vllm.v1.core.sched.async_scheduler import AsyncScheduler
from vllm.v1.core.sched.scheduler import Scheduler


def sharing_scheduler(**arguments: Any) -> Any:
    """Return vLLM's scheduler with `add_request` wrapped. vLLM calls this as a scheduler class."""
    overlaps = arguments["vllm_config"].scheduler_config.async_scheduling
    scheduler = (AsyncScheduler if overlaps else Scheduler)(**arguments)
    scheduler.add_request = partial(_add, scheduler.add_request, arguments["hash_block_size"])
    return scheduler


def _add(original: Any, block_size: int, request: Any) -> None:
    plan = (request.sampling_params.extra_args or {}).get("frr")
    if plan and plan["unedited"] is not None and request._block_hasher is not None:
        # Salt with the request's key: the hooks must see every edit, even one that repeats another.
        salt = plan["key"].encode()
        shared_blocks = plan["unedited"] // block_size
        request._block_hasher = partial(_hash_blocks, request._block_hasher, shared_blocks, salt)
        request.cache_salt, request.sampling_params.skip_reading_prefix_cache = None, False
        request.prefix_cache_hit_limit = request.get_prefix_cache_hit_limit()
        request.block_hashes.clear()
        request.update_block_hashes()
    original(request)


def _hash_blocks(original: Any, shared_blocks: int, salt: bytes, request: Any) -> list[bytes]:
    return [
        plain if block < shared_blocks else sha256(plain + salt).digest()
        for block, plain in enumerate(original(request), len(request.block_hashes))
    ]
