"""What a name suggests. Names only propose; trial calls decide."""

import re
from typing import Literal, TypeAlias

Meaning: TypeAlias = Literal[
    "X",
    "K",
    "batches",
    "y",
    "penalty",
    "perhaps penalty",
    "weights",
    "X_new",
    "K_new",
    "y_new",
    "file",
    "setting",
    "",
]

_QUALIFIERS = (
    r"(?:train(?:ing)?|source|src|trn?|data|matrix|mat|arr(?:ay)?|vec(?:tor)?|set|raw|np|pt|fit|in|"
    r"batch|all|full|tensor|"
    r"scaled|cent[e]?red|std|norm\w*|values?|vals?|obs|\d+)*"
)
_UNSEEN = (
    r"(?:test(?:ing)?|te|ts|tst|new|val(?:id(?:ation)?)?|va|vl|pred\w*|star|eval\w*|query|dev|"
    r"h[eo]ld(?:out)?|ho|oos|future|apply|sel(?:ect(?:ion)?)?|tune|calib\w*)"
)
_X = (
    r"(?:t?x+[sc]?|a|phi|h|feat(?:ure)?s?|inputs?|design|predictors?|covariates|regressors|"
    r"stim\w*|signals?|states?|samples|rows|exog|basis|points?)"
)
_Y = r"(?:y+[sc]?|t|b|targets?|labels?|resp(?:onses?)?|outputs?|outcomes?|endog|rhs)"


def _qualified(stem: str) -> str:
    return f"^{_QUALIFIERS}{stem}{_QUALIFIERS}$"


def _unseen(stem: str) -> str:
    return _qualified(f"(?:{_UNSEEN}{stem}|{stem}{_QUALIFIERS}{_UNSEEN})")


# Tried in order, on the name in lower case and without underscores.
_MEANINGS: tuple[tuple[Meaning, str], ...] = (
    ("file", r"file|path$|dir$|folder|name|save|^dest|^out$|url|prefix|suffix|title|cache|^log$"),
    ("batches", r"^(?:data|mini|train)?(?:batches|chunks|blocks|stream|loader|batchiter\w*)$"),
    ("X_new", _unseen(_X) + "|^targetx$|^xq$"),
    ("y_new", _unseen(_Y)),
    ("K_new", _unseen("(?:k|kernel|gram)") + r"|^k(?:s|x|cross)$|^cross(?:kernel|gram)$"),
    ("X", _qualified(_X) + r"|^(?:train(?:ing)?)?data$|^train$"),
    ("y", _qualified(_Y)),
    ("X_new", _qualified(_UNSEEN)),
    ("K", _qualified("(?:gram|kernel|kk)") + r"|^k(?:train|tr|mat\w*|xx)$"),
    ("setting", r"^l1|ratio|^penali[sz]e|^(?:n|num)(?:alphas|lam)"),
    (
        "penalty",
        r"^l[ae]?m+[bd]*[as]*\d*$|lamb|lamd|lmb|lmd|lbd|lams?$|^lam|λ|l2|ridge|reg(?!ress)|penal|"
        r"shrink|decay|tikh|damp|strength|^wd$",
    ),
    (
        "weights",
        r"^(?:sample|source|train|obs\w*|row|case|instance|data|point)?w(?:eights?|ts?|gts?|s)?$|^sw$",
    ),
    (
        "setting",
        r"^lr|rate|iter|epoch|step|tol|degree|order|seed|random|rng|batch|fold|split|momentum|"
        r"^eta|thresh|cutoff|rcond|intercept|bias|normali|standardi|^cent|^scale|method|solver|"
        r"mode|jobs|^cv$|width|^sigma$|rank|component|type|verbose|device|plot|copy|^coef0|init",
    ),
    (
        "perhaps penalty",
        r"alpha|α|^grid$|^(?:l|k|c|gamma|delta|beta|mu|tau|rho|nu|eps\w*|sigma2)s?$|^(?:share|frac(?:tion)?|budget)$",
    ),
)

OF_A_GRID = re.compile(r"\w\ws$|grid|list|range|seq|candidates|values|vals|vec|arr|path")
MODIFIER = re.compile(r"factors$|mask|mat(rix)?$|weights$|bias|intercept")
NOISE = re.compile(r"sigma|noise")
ITERATION = re.compile(r"^lr$|rate|iter|epoch|steps?$|tol|^eta")
COEFFICIENTS = re.compile(
    r"(?:^|_)(?:coef\w*|betas?|w|ws|weights?|theta|params?|slopes?|solution)(?:_?hat)?_?$", re.I
)
INTERCEPT = re.compile(
    r"intercept|icpt|bias|const|offset|^(?:b|b_?0|beta_?0|w_?0|theta_?0)_?$", re.I
)
NOT_AN_INTERCEPT = re.compile(
    r"mean|bar$|^my$|^ym$|mu|loss|mse|err|cost|score|r2|rss|sse|df|lam|alpha|iter|time|cond|sigma|var",
    re.I,
)
SCORE = re.compile(r"loo|cv|err|mse|score|press|loss|crit|risk|best|val|^[eg]$", re.I)
SCALES = re.compile(r"std|scale|sig|spread|norms|(?:^|_)[xy]?(?:sds?|s)_?[xy]?$", re.I)
CENTRES = re.compile(r"mean|mu|cent|bar|avg|^(?:xm|mx|m)_?$", re.I)
HELD_OUT = re.compile(r"fold|array_split|_val(id\w*)?\b", re.I)
ITERATING = re.compile(
    r"\b(lsqr|lsmr|cg|cgs|bicg\w*|minres|l?gmres|minimize|least_squares|LBFGS)\(|"
    r"\b(if|while)\b.*[<>].*tol|range\(.*(iter|epoch|steps)|"
    r"solver ?= ?.(sparse_cg|saga?|lsqr|lbfgs)"
)
FACTORISING = re.compile(r"(solve\w*|inv|lstsq|chol\w*|svd|eigh|\bqr)\(|Ridge\w*\((?!.*solver)")
SCALING = re.compile(r"std|[Ss]cale|[Ss]tandardi")
COLUMN_OF_ONES = re.compile(r"\bones\b|\b1s\b|intercept|bias|constant|offset", re.I)


def compact(name: str) -> str:
    """A pipeline's `step__alpha` is read as `alpha`."""
    return (name.rstrip("_").rpartition("__")[2]).replace("_", "").lower()


def meaning(name: str) -> Meaning:
    if name == "K":
        return "K"
    return next((each for each, pattern in _MEANINGS if re.search(pattern, compact(name))), "")


def words(name: str) -> str:
    """`ridgeLOO_score` gives `ridge loo score`, and `Zte` gives `z te`."""
    seams = r"(?<=[a-z])(?=[A-Z])|(?<=^\w)(?=(tr|te|va|val|train|test)$)"
    return re.sub(r"[\W_]+", " ", re.sub(seams, " ", name)).lower().strip()


def is_unseen(name: str) -> bool:
    return any(re.fullmatch(_UNSEEN, word) for word in words(name).split())


def stem(name: str) -> str:
    """Without the words that say whether it is for training or for testing."""
    part = re.compile(f"{_UNSEEN}|{_QUALIFIERS}")
    return " ".join(word for word in words(name).split() if not part.fullmatch(word))
