"""The scoring methods, one to a file. Each file's `POLICIES` names the built-in policies that use it."""

import importlib
import pkgutil

from app.judging.pipeline import DEFAULT_POLICY
from app.judging.policy import Policy


def built_in() -> dict[str, Policy]:
    """Every built-in policy, the default first."""
    modules = [
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    modules.sort(key=lambda module: DEFAULT_POLICY not in module.POLICIES)
    return {name: policy for module in modules for name, policy in module.POLICIES.items()}
