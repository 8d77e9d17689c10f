"""Celery on Tiffin. Importing this package makes ``tiffin://`` and ``tiffins://`` broker URLs work."""

from . import hooks
from .client import Client
from .delivery import Delivery
from .errors import Disconnected, TiffinError, Unsupported
from .rollout import route

__all__ = ["Client", "Delivery", "Disconnected", "TiffinError", "Unsupported", "route"]

hooks.install()
