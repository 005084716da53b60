# Serves an R function, or a list of operations and declared fields, over ridgecheck's line
# protocol.  Usage: Rscript worker.R FILE NAME [OPERATION]

local({
  if (!requireNamespace("jsonlite", quietly = TRUE)) {
    cat('{"error": "R needs the package jsonlite: install.packages(\\"jsonlite\\")"}\n')
    quit(status = 1)
  }
  arguments <- c(commandArgs(trailingOnly = TRUE), "fit")

  home <- new.env(parent = globalenv())
  load_candidate <- function() {
    source(arguments[1], local = home, chdir = TRUE)
    found <- get(arguments[2], envir = home, inherits = FALSE)
    if (is.function(found)) setNames(list(found), arguments[3]) else found
  }
  candidate <- tryCatch(load_candidate(), error = identity)

  describe <- function() {
    if (inherits(candidate, "error")) stop(conditionMessage(candidate))
    operations <- Filter(is.function, candidate)
    fields <- lapply(Filter(Negate(is.function), candidate), function(field) {
      if (length(field) == 1) jsonlite::unbox(field) else field
    })
    weighted <- vapply(operations, function(f) "sample_weight" %in% names(formals(f)), TRUE)
    fields$supports <- as.character(c(candidate$supports, if (all(weighted)) "sample_weight"))
    c(list(operations = names(operations)), fields, if (is_bare()) signature(candidate[[1]]))
  }

  is_bare <- function() is.function(get(arguments[2], envir = home))

  signature <- function(f) {
    parameters <- formals(f)[names(formals(f)) != "..."]
    is_required <- vapply(parameters, function(default) identical(default, quote(expr = )), TRUE)
    list(
      parameters = as.character(names(parameters)),
      required = as.character(names(parameters)[is_required]),
      source = deparse(f, control = "useSource")
    )
  }

  dense <- function(value) if (isS4(value) && is(value, "Matrix")) as.matrix(value) else value

  # All the numbers in a result, to a depth that leaves out the innards of a fitted model.
  whole <- function(value, depth = 3) {
    value <- dense(value)
    if (is.numeric(value) || (is.logical(value) && all(is.na(value)))) {
      sides <- if (is.null(dim(value))) length(value) else dim(value)
      return(list(numbers = sub("^NA$", "NaN", sprintf("%a", as.double(value))), dim = sides))
    }
    if (!is.list(value) || depth == 0) return(jsonlite::unbox(NA))
    parts <- unname(lapply(unclass(value), whole, depth - 1))
    list(parts = parts, names = as.character(names(value)))
  }

  one_based <- function(folds) lapply(if (is.matrix(folds)) asplit(folds, 1) else folds, function(rows) c(rows) + 1L)

  call_by_name <- function(request) {
    inputs <- request$arguments
    for (name in names(inputs)) {
      if (name %in% request$folds) inputs[[name]] <- one_based(inputs[[name]])
      else if (is.numeric(inputs[[name]])) storage.mode(inputs[[name]]) <- "double"
    }
    list(result = whole(do.call(candidate[[1]], inputs)))
  }

  # Whether the user's own code called stop or stopifnot, as opposed to a library's.
  is_deliberate <- function() {
    callers <- vapply(sys.calls(), function(call) deparse(call[[1]])[1], "")
    at <- match(TRUE, callers %in% c("stop", "stopifnot"))
    !is.na(at) && identical(topenv(sys.frame(sys.parents()[at])), globalenv())
  }

  # Hexadecimal keeps every bit. R does not tell a vector from a one-column matrix, so for one
  # target the second is sent as the first.
  exact <- function(values, request) {
    values <- dense(values)
    if (!is.numeric(values)) return(jsonlite::unbox(paste("an R", class(values)[1])))
    text <- sprintf("%a", as.double(values))
    keeps_shape <- is.matrix(request$y) || "lams" %in% names(request)
    if (is.array(values) && (keeps_shape || sum(dim(values) > 1) > 1)) dim(text) <- dim(values)
    text
  }

  answer <- function(request) {
    if (request$op == "describe") return(describe())
    if (request$op == "call") return(call_by_name(request))
    inputs <- request[names(request) != "op"]
    for (name in setdiff(names(inputs), "folds")) storage.mode(inputs[[name]]) <- "double"
    if (!is.null(inputs$folds)) inputs$folds <- one_based(inputs$folds)
    names(inputs)[names(inputs) != "sample_weight"] <- ""
    value <- do.call(candidate[[request$op]], inputs)
    if (!is.list(value)) return(list(result = exact(value, request)))
    # A part is found by its name or, failing that, by its place after the first.
    patterns <- c(lam = "^(lam|lambda)$", intercept = "^(intercept|bias|b0|a0|beta0)$")
    if (request$op != "budget") patterns <- patterns["intercept"]
    at <- vapply(patterns, function(each) grep(each, names(value), ignore.case = TRUE)[1], 1L)
    others <- setdiff(seq_along(value), at)
    by_place <- is.na(at) & (seq_along(at) == 1 | is.null(names(value)))
    at[by_place] <- others[-1][seq_len(sum(by_place))]
    parts <- lapply(at[!is.na(at)], function(place) exact(c(value[[place]]), request))
    c(list(result = exact(value[[others[1]]], request)), parts)
  }

  input <- file("stdin", open = "r")
  while (length(line <- readLines(input, n = 1))) {
    said <- character()
    declined <- FALSE
    reply <- withCallingHandlers(
      tryCatch(
        withCallingHandlers(
          answer(jsonlite::parse_json(line, simplifyVector = TRUE)),
          error = function(error) declined <<- is_deliberate()
        ),
        error = function(error) {
          list(error = jsonlite::unbox(conditionMessage(error)), declined = jsonlite::unbox(declined))
        }
      ),
      warning = function(warning) {
        said <<- c(said, conditionMessage(warning))
        invokeRestart("muffleWarning")
      }
    )
    # The leading newline ends any unfinished line that the candidate printed.
    cat("\n", jsonlite::toJSON(c(reply, list(warnings = said)), digits = NA), "\n", sep = "")
    flush(stdout())
  }
})
