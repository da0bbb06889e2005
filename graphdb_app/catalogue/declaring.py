"""What a declaration is made of: a class whose fields are the question's options."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, dataclass_transform, get_args

from graphdb_app.base.methods import Family

View = Literal["people", "all"]
Form = Literal[
    "several", "commas", "words", "people-file", "git-range", "input", "output", "vector-files", "known-file"
]
"""How a value is given, where its type does not say. From `people-file` on, they name things on this machine."""


@dataclass(frozen=True)
class Option:
    help: str
    flag: str | None = None
    """On the command line, if it is not the field's name."""
    metavar: str | None = None
    argument: bool = False
    """The command takes it without a flag."""
    form: Form | None = None
    least: float | None = None
    most: float | None = None
    exclusive: bool = False
    """The bounds themselves are not allowed."""

    @property
    def is_local(self) -> bool:
        """Whether its value, in Python too, can name a file on this machine."""
        return self.form in ("git-range", "input", "output", "vector-files", "known-file")


class Parameter(NamedTuple):
    name: str
    type: Any
    option: Option
    default: Any
    """MISSING if it has to be given."""
    positional: bool

    @property
    def required(self) -> bool:
        return self.default is MISSING


@dataclass(frozen=True)
class Needs:
    """What must be read from the database."""

    view: View = "all"
    """The graph that it runs on, unless the user chooses."""
    results: Sequence[str] = ()
    """Stored results that it may read."""
    columns: Sequence[str] = ()
    """Relationship properties."""
    only_ties: bool = False
    """It reads no dates, and of the nodes only their names."""
    files: bool = False
    """It reads the files of repositories, which outnumber all else and so are otherwise left out."""
    signs: bool = False
    """It reads a negative weight as an adverse tie, and so applies `unweighted` itself."""


@dataclass(frozen=True)
class Declaration:
    name: str
    """The command, after its group if it has one: `what-if`, `evaluate links`."""
    answer: str
    """The `module:function` that gives the `Answer`, from `Facts` and the options."""
    needs: Needs | None
    """None if the function reads the database itself: it then gets the engine's `Session` in place of `Facts`."""
    methods: Family | None
    selects: bool
    """It takes the selection."""
    stores: bool
    """It takes `write`, and can be a step of a sync."""
    by_default: bool
    """A sync runs it when graphdb.toml names no analysis."""
    distributes: bool
    """It can use a Dask cluster."""
    bytes_per_item: int
    """The memory that it takes for each node and event, as measured on generated organisations."""
    prepare: str | None
    """The `module:function` that derives from `Facts` what the answer will need. A sync ends with these."""

    @property
    def analysis(self) -> str:
        """Its name in runs and in graphdb.toml."""
        return self.name.replace(" ", "-")

    @property
    def python_name(self) -> str:
        return self.analysis.replace("-", "_")


@dataclass(frozen=True)
class Question:
    """The options of one call."""

    declared: ClassVar[Declaration]

    @classmethod
    def parameters(cls) -> Iterator[Parameter]:
        for each in fields(cls):
            type, option = get_args(each.type)
            yield Parameter(each.name, type, option, each.default, not each.kw_only)

    def needs(self) -> Needs:
        """To override where that depends on the options."""
        return self.declared.needs or Needs()

    def resolved(self) -> Self:
        """With what one option implies for another filled in. A method that can leave the CPU has a `device`."""
        options = vars(self)
        if options.get("device", "cpu") == "cpu":
            return self
        changed: dict[str, Any] = {"settings": {**(options["settings"] or {}), "device": options["device"]}}
        return replace(self, **changed)


Q = TypeVar("Q", bound=Question)
QUESTIONS: dict[str, type[Question]] = {}
"""By `analysis`."""
WHOLE_GRAPH, PEOPLE_GRAPH = Needs("all"), Needs("people")


@dataclass_transform(frozen_default=True)
def question(
    name: str,
    answer: str,
    *,
    needs: Needs | None = WHOLE_GRAPH,
    methods: Family | None = None,
    selects: bool = True,
    stores: bool = False,
    by_default: bool = False,
    distributes: bool = False,
    bytes_per_item: int = 120,
    prepare: str | None = None,
) -> Callable[[type[Q]], type[Q]]:
    """Declare a question. Each field is `Annotated[type, Option]`; those before `KW_ONLY` are positional in Python."""

    def declare(options: type[Q]) -> type[Q]:
        options.declared = Declaration(
            name, answer, needs, methods, selects, stores, by_default, distributes, bytes_per_item, prepare
        )
        QUESTIONS[options.declared.analysis] = options
        return dataclass(frozen=True, repr=False)(options)

    return declare
