# Serves an R function, or a list of operations and declared fields, over ridgecheck's line
# protocol.  Usage: Rscript worker.R FILE NAME [OPERATION]

local({
  if (!requireNamespace("jsonlite", quietly = TRUE)) {
    cat('{"error": "R needs the package jsonlite: install.packages(\\"jsonlite\\")"}\n')
    quit(status = 1)
  }
  arguments <- c(commandArgs(trailingOnly = TRUE), "fit")

  load_candidate <- function() {
    home <- new.env(parent = globalenv())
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
    c(list(operations = names(operations)), fields)
  }

  # Hexadecimal keeps every bit. R does not tell a vector from a one-column matrix, so for one
  # target the second is sent as the first.
  exact <- function(values, request) {
    if (!is.numeric(values)) return(jsonlite::unbox(paste("an R", class(values)[1])))
    text <- sprintf("%a", as.double(values))
    keeps_shape <- is.matrix(request$y) || "lams" %in% names(request)
    if (is.array(values) && (keeps_shape || sum(dim(values) > 1) > 1)) dim(text) <- dim(values)
    text
  }

  answer <- function(request) {
    if (request$op == "describe") return(describe())
    inputs <- request[names(request) != "op"]
    for (name in setdiff(names(inputs), "folds")) storage.mode(inputs[[name]]) <- "double"
    if (is.matrix(inputs$folds)) inputs$folds <- asplit(inputs$folds, 1)
    if (!is.null(inputs$folds)) inputs$folds <- lapply(inputs$folds, function(rows) c(rows) + 1L)
    names(inputs)[names(inputs) != "sample_weight"] <- ""
    value <- do.call(candidate[[request$op]], inputs)
    if (!is.list(value)) return(list(result = exact(value, request)))
    second <- exact(c(value[[2]]), request)  # ridgecheck reads it under the name that applies
    list(result = exact(value[[1]], request), intercept = second, lam = second)
  }

  input <- file("stdin", open = "r")
  while (length(line <- readLines(input, n = 1))) {
    said <- character()
    reply <- withCallingHandlers(
      tryCatch(
        answer(jsonlite::parse_json(line, simplifyVector = TRUE)),
        error = function(error) list(error = jsonlite::unbox(conditionMessage(error)))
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
