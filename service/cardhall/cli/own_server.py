"""A server that lasts as long as one command."""

from functools import partial

from cardhall.cli.extensions import EXTENSIONS
from cardhall.service.embedded import embedded_server

own_server = partial(embedded_server, extensions=EXTENSIONS)
