"""Values for required parameters other than X, y and the penalty. None can name a file."""

import re
from numbers import Real
from typing import Literal, NamedTuple

from ridgecheck.reading.forms import Form
from ridgecheck.reading.names import ITERATION, compact, meaning
from ridgecheck.reading.sites import Site, Slot


class Filler(NamedTuple):
    """Source text, in which {X} and {y} are the data, and {p} is the number of columns."""

    text: str
    kind: Literal["", "vector", "matrix", "like y", "frame"] = ""  # if it is an array
    is_guess: bool = False  # it may change the answer, so it stands only if the answer is ridge

    def source(self, form: Form) -> str:
        y = "y.reshape(len(y), -1)" if form.y_as else "y"
        p = "X.shape[1]" + " + 1" * bool(form.ones)
        text = self.text.format(X=form.with_ones("X"), y=y, p=p)
        if self.kind == "frame":
            return text
        if self.kind == "matrix" or (self.kind == "like y" and form.y_as):
            return form.matrix(text)
        return form.vector(text) if self.kind else text

    @property
    def reads_data(self) -> bool:
        return self.reads_columns or "{y}" in self.text or "len(" in self.text

    @property
    def reads_columns(self) -> bool:
        return "{X}" in self.text or "{p}" in self.text

    @property
    def is_data(self) -> bool:
        """It only says which the data are."""
        return (
            self.kind == "frame"
            or self.holds_design
            or self in (_NAMES, _RESPONSE_NAME, _LABELS, OTHER_ROWS)
        )

    @property
    def is_chosen(self) -> bool:
        """Other values would be as valid."""
        is_switch = self in SWITCHED_OFF.values() and not self.reads_data
        return self.is_guess or is_switch or self in LINEAR_KERNELS

    @property
    def takes_new_rows(self) -> bool:
        return "X_new" in self.text

    @property
    def takes_folds(self) -> bool:
        return "folds" in self.text

    @property
    def holds_design(self) -> bool:
        return "{X}" in self.text and self.kind in ("matrix", "frame")

    @property
    def holds_response(self) -> bool:
        return "{y}" in self.text and self.kind in ("like y", "matrix", "frame")


_SVD = "np.linalg.svd({X}, full_matrices=False)"
_EIGH = "np.linalg.eigh({X}.T @ {X})"
# `n` may be either.
ROWS, COLUMNS = Filler("len(y)"), Filler("{p}", is_guess=True)
FOLDS = Filler("folds")
_SPLITS = Filler("[(np.delete(np.arange(len(y)), rows), rows) for rows in folds]")
# Groups need not be folds.
_LABELS = Filler(
    "sum(at * np.isin(range(len(y)), rows) for at, rows in enumerate(folds))", is_guess=True
)
ONE_ROW_TO_A_FOLD = Filler("len(y)", is_guess=True)
FEW_FOLDS = Filler("min(len(y), 5)", is_guess=True)
OTHER_FOLDS = _SPLITS, _LABELS, ONE_ROW_TO_A_FOLD
_NAMES = Filler("[f'x{{j}}' for j in range({p})]")
_RESPONSE_NAME = Filler("'y'", is_guess=True)
_FRAME = Filler("pandas.DataFrame({X}).add_prefix('x').assign(y={y})", "frame", True)
NEW_FRAME = Filler("pandas.DataFrame(X_new).add_prefix('x').assign(y=0.0)", "frame", True)
OTHER_ROWS = Filler("X_new", "matrix", True)
ROW_NUMBERS = Filler("np.arange(len(y))", is_guess=True)
COLUMN_NUMBERS = Filler("list(range({p}))", is_guess=True)
SIZES = COLUMNS, Filler("{p} - 1", is_guess=True), ROWS._replace(is_guess=True)
GRAM, MOMENTS = Filler("{X}.T @ {X}", "matrix"), Filler("{X}.T @ {y}", "like y")
_SUM = "(?:s|sum|total)"
_COUNT = "(?:n|num|nb)"
FOLD_COUNT = rf"({_COUNT}|k)(folds?|splits)|cv"
# Those that follow from the data.
_DERIVED = {
    rf"{_SUM}?(xtx|xxt?|ata|hth|ztz|phitphi)(sum)?|gram(matrix)?": GRAM,
    rf"{_SUM}?(xty|xy|atb|aty|ht[yt]|zty|phity)(sum)?": MOMENTS,
    rf"{_SUM}x|xsum": Filler("{X}.sum(axis=0)", "vector"),
    rf"{_SUM}y|ysum": Filler("{y}.sum(axis=0)"),
    rf"{_SUM}?(yty|yy)|{_SUM}y2|sstot(al)?|tss": Filler("({y} ** 2).sum(axis=0)"),
    rf"{_SUM}x2": Filler("({X} ** 2).sum(axis=0)", "vector"),
    r"u": Filler(f"{_SVD}[0]", "matrix"),
    r"s|sv|svals|singularvalues": Filler(f"{_SVD}[1]", "vector"),
    r"v[th]": Filler(f"{_SVD}[2]", "matrix"),
    r"v": Filler(f"{_SVD}[2].T", "matrix"),
    r"uty": Filler(f"{_SVD}[0].T @ {{y}}", "like y"),
    r"e(ig(en)?)?val(ue)?s": Filler(f"{_EIGH}[0]", "vector"),
    r"e(ig(en)?)?vec(tor)?s": Filler(f"{_EIGH}[1]", "matrix"),
    rf"n|m|count|observations|{_COUNT}(samples?|rows|obs|train|points|examples)": ROWS,
    rf"p|d|dim|{_COUNT}(feat\w*|cols|columns|dims?|inputs?)": Filler("{p}"),
    r"(in(put)?|feat(ure)?|state|x)(dim|size|features)": Filler("{p}"),
    rf"(d|dim|{_COUNT})in|dx": Filler("{p}"),
    rf"{_COUNT}(outputs?|targets)|(out(put)?|target|y)(dim|size|features)|(d|dim|n)out|dy": Filler(
        "y.size // len(y)"
    ),
    r"(feat(ure)?|col(umn)?|var(iable)?)?names": _NAMES,
    r"folds": FOLDS,
    r"(cv)?splits": _SPLITS,
    r"fold|(fold|group)(ids?|of|labels?|idx|index|assign\w*)|groups?|grp": _LABELS,
    r"(train(ing)?)?(data(set)?|table)": Filler("np.c_[{X}, {y}]", "matrix", True),
    r"(train(ing)?)?(df|frame|dataframe)(train)?|train|panel": _FRAME,
    r"(verbose|plot|show|debug|display).*|(use|prefer)(gpu|cuda)": Filler("False"),
}

LINEAR_KERNELS = (
    Filler("'linear'"),
    Filler("lambda A, B, *_, **__: A @ B.T"),
    Filler("lambda A, B, *_, **__: A.T @ B"),
    Filler("lambda A: A @ A.T"),
)
EQUAL_SHARES = Filler("np.full(len(y), 1 / len(y))", "vector", True)
_SAME, _ZERO, _ONE = (Filler(text, is_guess=True) for text in ("lam", "0.0", "1.0"))
# Code that adds its own column of ones wants one entry more.
FACTORS = tuple(Filler(f"np.ones({side})", "vector", True) for side in ("{p}", "{p} + 1"))
_IDENTITIES = tuple(Filler(f"np.eye({side})", "matrix", True) for side in ("{p}", "{p} + 1"))
_ORIGINS = tuple(
    Filler(f"np.zeros({side})", "vector", True) for side in ("{p}", "{p} + 1", "({p}, 1)")
)
# Those under which a wider method is plain ridge. A switch has one value only, since the other
# might be right where this one is wrong.
_NEUTRAL = {
    r"kern(el)?(f|fn|fun\w*|type|name)?|kf(n|unc)|cov(fn|func\w*)": LINEAR_KERNELS,
    r"(x|feat(ure)?|predictor)?(cols|columns)|feat(ure)?s|predictors": (_NAMES,),
    r"(y|target|label|response|outcome)(col(umn)?|name)|target|label|response": (_RESPONSE_NAME,),
    r"x[t2sb]|z": (OTHER_ROWS,),
    r"test(df|frame)?|dftest": (NEW_FRAME,),
    r"k": (LINEAR_KERNELS[1], ONE_ROW_TO_A_FOLD),
    FOLD_COUNT: (ONE_ROW_TO_A_FOLD,),
    rf"(res(ervoir)?|hidden)(dim|size)|{_COUNT}?(units|nodes|neurons|reservoir)": (COLUMNS,),
    r"(fit|add|use|with|has|include)(intercept|bias|const\w*)|intercept|bias": (
        Filler("True", is_guess=True),
    ),
    r"(do|use)?(normali[sz]e|standardi[sz]e)[xy]?": (Filler("False", is_guess=True),),
    r"\w*mask|penali[sz]ed?": (Filler("np.ones({p}, bool)", "vector", True),),
    r"(w|beta|theta|coef|b|mu|m)(0|prior)|prior(mean|coefs?|w|beta)?": _ORIGINS,
    r"thetas?|x0|init(ial)?(guess)?|(w|beta|theta)init": _ORIGINS,
    r"(init(ial)?|start)(w|weights?|beta|thetas?|coefs?)": _ORIGINS,
    r"(train|fit)?(rows|idx|ind(ex|ices|s))(tr(ain)?)?": (ROW_NUMBERS, COLUMN_NUMBERS),
    rf"{_COUNT}?class(es)?": (Filler("2", is_guess=True), Filler("np.arange(2)", is_guess=True)),
    r"offsets?": (Filler("np.zeros(len(y))", "vector", True),),
    r"l1\w*|\w*l1|lasso\w*|eps(ilon)?|jitter|nugget|cutoff|rcond|singcutoff": (_ZERO,),
    r"deg(ree)?|order": (Filler("1", is_guess=True),),
    r"xp|np|backend|torch": (Filler("np", is_guess=True), Filler("torch", is_guess=True)),
    r"rng": (Filler("np.random.default_rng(0)", is_guess=True),),
    r"seed|randomstate": (Filler("0", is_guess=True),),
    r"dtype": (Filler("np.float64", is_guess=True), Filler("torch.float64", is_guess=True)),
    r"(prior|noise|signal)\w*|sigma\w*|tau2?|\w*width|lengthscale|ell|kernelparams?": (_ONE,),
    r"(pen|reg)\w*(mat(rix)?|op\w*)|[dlpqr]|omega|laplacian": _IDENTITIES,
    r"pen|pf|s|(pen|reg|feat|col)\w*(factors?|weights?|scales?|diag|mult\w*)": (*FACTORS, _SAME),
}


# Their defaults make it another model than ridge on all the rows.
SWITCHED_OFF = {
    r"\w*forget\w*|discount\w*|ff": Filler("1.0"),
    r"(n|num)?(washout|warmup|burnin|transients?)(len\w*|steps|period)?": Filler("0"),
    rf"{_COUNT}(features|inputs)|in(put)?(dim|size|features)": Filler("{p}"),
}


def switched_off(slot: Slot, site: Site) -> Filler | None:
    """A recursive filter calls its forgetting factor `lam`, and has another for its penalty."""
    name, default = compact(slot.name), slot.default
    is_share = slot.is_required or (isinstance(default, float) and 0.9 <= default <= 1)
    is_rate = (
        re.fullmatch(r"la?mb?d?a?|gamma|decay|mu|rho", name) and slot.name not in site.uses.shifts
    )
    if is_share and is_rate and site.uses.shifts and re.search(r"forget|\bRLS\b", site.text, re.I):
        name = "forgetting"
    found = (each for names, each in SWITCHED_OFF.items() if re.fullmatch(names, name))
    return next(found, None) if slot.is_required or isinstance(default, Real) else None


def derived(slot: Slot, site: Site) -> Filler | None:
    name = compact(slot.name)
    if name == "s" and not any(compact(each.name).startswith(("u", "v")) for each in site.slots):
        return None
    if re.fullmatch("rhs|cross|b", name) and any("gram" in each.name for each in site.slots):
        return MOMENTS
    if name == "data" and "DataFrame" in slot.annotation:
        return _FRAME
    return next((each for names, each in _DERIVED.items() if re.fullmatch(names, name)), None)


def neutral(slot: Slot, site: Site) -> tuple[Filler, ...]:
    """From the likeliest."""
    name, suggested = compact(slot.name), meaning(slot.name)
    for names, fillers in _NEUTRAL.items():
        if re.fullmatch(names, name) and not re.search("file|path|dir", name):
            return fillers
    # Beside a count of steps, `alpha` may be the length of one.
    iterates = any(ITERATION.search(compact(each.name)) for each in site.slots)
    if suggested == "penalty":
        return _SAME, _ZERO, _ONE, *FACTORS, *_IDENTITIES
    return (_ONE, _SAME, *_IDENTITIES) if suggested == "perhaps penalty" and not iterates else ()
