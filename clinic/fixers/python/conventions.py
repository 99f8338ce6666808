"""What Python programmers take for granted about names and libraries."""

import re

ALIASES = {
    "np": "import numpy as np",
    "npt": "import numpy.typing as npt",
    "pd": "import pandas as pd",
    "pl": "import polars as pl",
    "pa": "import pyarrow as pa",
    "plt": "import matplotlib.pyplot as plt",
    "mpl": "import matplotlib as mpl",
    "sns": "import seaborn as sns",
    "px": "import plotly.express as px",
    "tf": "import tensorflow as tf",
    "jnp": "import jax.numpy as jnp",
    "nn": "from torch import nn",
    "F": "import torch.nn.functional as F",
    "nx": "import networkx as nx",
    "xr": "import xarray as xr",
    "sa": "import sqlalchemy as sa",
    "st": "import streamlit as st",
    "tk": "import tkinter as tk",
    "ET": "import xml.etree.ElementTree as ET",
    "dt": "import datetime as dt",
    "mp": "import multiprocessing as mp",
}

# Names that mean one thing in nearly every program, although other modules define them too.
_HOMES = {
    "abc": "ABC ABCMeta abstractmethod",
    "argparse": "ArgumentParser",
    "collections": "ChainMap Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": """AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Coroutine Generator
        Hashable Iterable Iterator Mapping MutableMapping MutableSequence Sequence Sized""",
    "concurrent.futures": "ProcessPoolExecutor ThreadPoolExecutor",
    "contextlib": "ExitStack asynccontextmanager closing contextmanager nullcontext suppress",
    "copy": "copy deepcopy",
    "dataclasses": "asdict dataclass field",
    "datetime": "date datetime timedelta timezone",
    "decimal": "Decimal",
    "enum": "Enum IntEnum IntFlag StrEnum auto",
    "fractions": "Fraction",
    "functools": "cached_property lru_cache partial reduce wraps",
    "glob": "glob",
    "io": "BytesIO StringIO",
    "itertools": "chain combinations groupby islice permutations zip_longest",
    "math": "ceil floor sqrt",
    "operator": "attrgetter itemgetter",
    "pathlib": "Path PurePath",
    "pprint": "pformat pprint",
    "textwrap": "dedent",
    "threading": "Thread",
    "typing": """IO TYPE_CHECKING Annotated Any AnyStr BinaryIO ClassVar DefaultDict Deque Dict Final FrozenSet Generic
        List Literal NamedTuple NewType NoReturn Optional Protocol Self Set TextIO Tuple Type TypeAlias TypedDict
        TypeVar Union cast overload""",
    "unittest": "TestCase",
    "unittest.mock": "AsyncMock MagicMock Mock patch",
    "uuid": "UUID uuid4",
}
HOMES = {name: module for module, names in _HOMES.items() for name in names.split()}

# The same objects can be had from each of these.
TYPING_MODULES = ("typing", "typing_extensions", "collections.abc")

# By the minor version of Python 3 that brought them.
NEW_MODULES = {"graphlib": 9, "zoneinfo": 9, "tomllib": 11, "annotationlib": 14, "compression": 14}

# Importing one of these at the top of a file breaks it on some platform.
PLATFORM_MODULES = re.findall(r"\w+", "fcntl termios tty pty pwd grp resource curses readline winreg msvcrt")
