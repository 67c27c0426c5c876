"""`JetDefinition`: FastJet's mutable, positional way to say an `awkjet.Definition`."""

from __future__ import annotations

import numbers
from enum import IntEnum
from typing import Any, NamedTuple, NoReturn, TypeVar

import awkjet
from awkjet.fastjet.constants import JetAlgorithm, RecombinationScheme, Strategy
from awkjet.fastjet.unsupported import NO_LOOPS

Constant = TypeVar("Constant", bound=IntEnum)


class _Algorithm(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    description: str


_PP = "Longitudinally invariant {} algorithm".format
_CAMBRIDGE = _Algorithm("cambridge", ("R",), _PP("Cambridge/Aachen"))
_ALGORITHMS = {
    JetAlgorithm.kt_algorithm: _Algorithm("kt", ("R",), _PP("kt")),
    JetAlgorithm.cambridge_algorithm: _CAMBRIDGE,
    JetAlgorithm.cambridge_for_passive_algorithm: _CAMBRIDGE,
    JetAlgorithm.antikt_algorithm: _Algorithm("antikt", ("R",), _PP("anti-kt")),
    JetAlgorithm.genkt_algorithm: _Algorithm(
        "genkt", ("R", "p"), _PP("generalised kt")
    ),
    JetAlgorithm.ee_kt_algorithm: _Algorithm(
        "durham", (), "e+e- kt (Durham) algorithm (NB: no R)"
    ),
    JetAlgorithm.ee_genkt_algorithm: _Algorithm(
        "ee_genkt", ("R", "p"), "e+e- generalised kt algorithm"
    ),
}
_SCHEME_DESCRIPTIONS = {
    RecombinationScheme.BIpt_scheme: "boost-invariant pt scheme",
    RecombinationScheme.BIpt2_scheme: "boost-invariant pt2 scheme",
    RecombinationScheme.WTA_pt_scheme: "pt-ordered Winner-Takes-All",
    RecombinationScheme.WTA_modp_scheme: "|3-momentum|-ordered Winner-Takes-All",
}
_DURHAM_R = 4.0  # what FastJet reports for the radius that Durham does not have
_NO_RECOMBINERS = (
    "awkjet has no external recombiners: choose one of the built-in schemes"
)


class JetDefinition:
    """An algorithm, then its R and p if it has them, then a scheme and a strategy if wanted.

    The strategy is only remembered: awkjet chooses its own, and the jets are the same.

    Examples
    --------
    >>> jetdef = JetDefinition(JetAlgorithm.genkt_algorithm, 0.8, 1)
    >>> jetdef.R(), jetdef.extra_param()
    (0.8, 1.0)
    """

    max_allowable_R = 1000.0

    def __init__(self, jet_algorithm: int, /, *arguments: Any) -> None:
        self.set_jet_algorithm(jet_algorithm)
        name, parameters, _ = _algorithm(jet_algorithm)
        values, options = arguments[: len(parameters)], arguments[len(parameters) :]
        if options[2:] == (len(parameters),):  # C++'s longest form ends with this count
            options = options[:2]
        if (
            len(values) < len(parameters)
            or len(options) > 2
            or any(isinstance(value, IntEnum) for value in values)
            or not all(isinstance(option, numbers.Integral) for option in options)
        ):
            form = ", ".join([self._algorithm.name, *parameters])
            msg = f"expected JetDefinition({form}[, scheme[, strategy]]), not the arguments {arguments}"
            raise TypeError(msg)
        checked = awkjet.definition(name, **dict(zip(parameters, values, strict=True)))
        self._R: float = getattr(checked, "R", _DURHAM_R)
        self._p = float(values[1]) if "p" in parameters else 0.0
        scheme, strategy = _scheme_and_strategy(*options)
        self.set_recombination_scheme(scheme)
        self._strategy = _constant(Strategy, strategy)

    def __str__(self) -> str:
        return self.description()

    def __repr__(self) -> str:
        return f"<JetDefinition: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JetDefinition) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self._R)  # the one number that no method changes

    def __call__(self, _: Any) -> NoReturn:
        raise NotImplementedError(NO_LOOPS)

    def jet_algorithm(self) -> JetAlgorithm:
        """The algorithm's constant."""
        return self._algorithm

    def R(self) -> float:
        """The radius."""
        return self._R

    def extra_param(self) -> float:
        """The power p of a generalised algorithm."""
        return self._p

    def recombination_scheme(self) -> RecombinationScheme:
        """The scheme's constant."""
        return self._scheme

    def strategy(self) -> Strategy:
        """The strategy that was given."""
        return self._strategy

    def is_spherical(self) -> bool:
        """Whether the algorithm is one for e+e-."""
        return self._algorithm.name.startswith("ee_")

    def plugin(self) -> None:
        """There is none: FastJet's plugins are definitions in awkjet."""

    def has_same_recombiner(self, other_jd: JetDefinition) -> bool:
        """Whether the schemes are the same."""
        return self._scheme == other_jd.recombination_scheme()

    def set_jet_algorithm(self, njf: int) -> None:
        """Change the algorithm, keeping R and p."""
        _algorithm(njf)
        self._algorithm = JetAlgorithm(njf)

    def set_extra_param(self, xtra_param: float) -> None:
        """Change p."""
        self._p = float(xtra_param)

    def set_recombination_scheme(self, scheme: int) -> None:
        """Change the scheme."""
        if scheme == RecombinationScheme.external_scheme:
            raise NotImplementedError(_NO_RECOMBINERS)
        self._scheme = _constant(RecombinationScheme, scheme)

    jet_finder = jet_algorithm
    set_jet_finder = set_jet_algorithm

    def recombiner(self, *_: Any) -> NoReturn:
        """Not offered, like everything to do with C++ recombiners and plugins."""
        raise NotImplementedError(_NO_RECOMBINERS)

    set_recombiner = set_python_recombiner = recombiner
    delete_recombiner_when_unused = delete_plugin_when_unused = recombiner

    def description(self) -> str:
        """The algorithm, its parameters and the scheme, in words."""
        scheme = _SCHEME_DESCRIPTIONS.get(
            self._scheme, self._scheme.name.replace("_", " ")
        )
        link = "and" if self.n_parameters_for_algorithm(self._algorithm) else "with"
        return f"{self.description_no_recombiner()} {link} {scheme} recombination"

    def description_no_recombiner(self) -> str:
        """The algorithm and its parameters, in words."""
        values = ", ".join(
            f"{name} = {value:g}" for name, value in _parameters(self).items()
        )
        name = self.algorithm_description(self._algorithm)
        return f"{name} with {values}" if values else name

    @staticmethod
    def algorithm_description(jet_alg: int) -> str:
        """An algorithm in words."""
        return _algorithm(jet_alg).description

    @staticmethod
    def n_parameters_for_algorithm(jet_alg: int) -> int:
        """How many of R and p an algorithm has."""
        return len(_algorithm(jet_alg).parameters)


# The package has these to choose among C++ overloads. Here the algorithm does that.
JetDefinition0Param = JetDefinition1Param = JetDefinition2Param = JetDefinition
JetDefinitionNoCast = JetDefinition


def to_native(jetdef: JetDefinition) -> awkjet.Definition:
    """Through the methods alone, so that the package's own definitions work too."""
    if not hasattr(jetdef, "jet_algorithm"):
        msg = f"jetdef must be a JetDefinition, not {jetdef!r}"
        raise TypeError(msg)
    algorithm = jetdef.jet_algorithm()
    if (
        algorithm == JetAlgorithm.cambridge_for_passive_algorithm
        and jetdef.extra_param()
    ):
        msg = "cambridge_for_passive_algorithm is not offered with a ghost scale"
        raise NotImplementedError(msg)
    return awkjet.definition(
        _algorithm(algorithm).name,
        recombination=RecombinationScheme(jetdef.recombination_scheme()).name,
        **_parameters(jetdef),
    )


def _parameters(jetdef: JetDefinition) -> dict[str, float]:
    names = _algorithm(jetdef.jet_algorithm()).parameters
    return dict(zip(names, (jetdef.R(), jetdef.extra_param()), strict=False))


def _algorithm(value: int) -> _Algorithm:
    constant = _constant(JetAlgorithm, value)
    if constant not in _ALGORITHMS:
        msg = f"{constant.name} is not offered: see awkjet.cluster for the other algorithms"
        raise NotImplementedError(msg)
    return _ALGORITHMS[constant]


def _scheme_and_strategy(*options: int) -> tuple[int, int]:
    """FastJet takes the two in either order. A negative number can only be a strategy."""
    scheme, strategy = RecombinationScheme.E_scheme.value, Strategy.Best.value
    if options and (isinstance(options[0], Strategy) or options[0] < 0):
        return (*options[1:], scheme)[0], options[0]
    return (*options, scheme)[0], (*options[1:], strategy)[0]


def _constant(kind: type[Constant], value: Any) -> Constant:
    of_another_kind = isinstance(value, IntEnum) and not isinstance(value, kind)
    if of_another_kind or value not in list(kind):
        msg = f"{value!r} is no {kind.__name__}: choose from {', '.join(kind.__members__)}"
        raise ValueError(msg)
    return kind(value)
