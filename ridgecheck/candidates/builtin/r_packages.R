# Each candidate is built on first use, so that one package can be checked without the other.

needing <- function(package, fit) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop(sprintf('R needs the package %s: install.packages("%s")', package, package))
  }
  list(fit = fit)
}

delayedAssign("glmnet", needing("glmnet", function(X, y, lam, sample_weight = NULL) {
  # thresh bounds a squared change, so this is a relative tolerance of about 1e-7. The default maxit
  # suits the default thresh; a fit that reaches it warns and returns zeros. Passes are
  # cheap on a small X, so it gets more.
  passes <- max(1e5, 4e6 %/% length(X))
  model <- glmnet::glmnet(
    X, y, weights = sample_weight, alpha = 0, lambda = lam, thresh = 1e-14, maxit = passes
  )
  list(as.vector(model$beta), unname(model$a0))
}))

delayedAssign("lm_ridge", needing("MASS", function(X, y, lam) {
  raw <- unname(coef(MASS::lm.ridge(y ~ X, lambda = lam)))
  list(raw[-1], raw[1])
}))
