# The fixest baseline for engine.py. Usage: Rscript engine.R DIRECTORY THREAD_COUNT TASK...
# Prints each task's name and its times in seconds.
suppressMessages(library(fixest))
arguments <- commandArgs(trailingOnly = TRUE)
setFixest_nthreads(as.integer(arguments[2]))
setFixest_notes(FALSE)

read_column <- function(path) readBin(path, "double", file.size(path) / 8)
paths <- list.files(arguments[1], full.names = TRUE)
data <- as.data.frame(setNames(lapply(paths, read_column), basename(paths)))
for (id in intersect(c("firm", "year"), names(data))) data[[id]] <- as.integer(data[[id]])

# Every statistic in the explorer's model panel. VIFs come from the covariance, without refitting.
compute_full_fit <- function(terms) {
  model <- feols(xpd(y ~ .[terms]), data)
  row_count <- nobs(model)
  sample <- if (row_count < nrow(data)) data[obs(model), terms] else data[terms]
  e <- resid(model)
  fitted <- drop(scale(fitted(model)))
  sample[c("e", "e2", "f2", "f3")] <-
    list(e, e * e, fitted * fitted, fitted * fitted * fitted)
  reset <- feols(xpd(e ~ .[terms] + f2 + f3), sample)
  variance_fit <- feols(xpd(e2 ~ .[terms]), sample)
  variance <- mean(sample$e2)
  list(
    coeftable(model), confint(model), r2(model, c("r2", "ar2")), AIC(model), BIC(model),
    vif = se(model)[-1]^2 / sigma(model)^2 * (row_count - 1) * vapply(sample[terms], var, 0),
    reset = (model$ssr - reset$ssr) / 2 / sigma(reset)^2,
    breusch_pagan = row_count * r2(variance_fit, "r2"),
    jarque_bera = row_count / 6 *
      (mean(sample$e2 * e)^2 / variance^3 + (mean(sample$e2^2) / variance^2 - 3)^2 / 4),
    hist(e, breaks = 60, plot = FALSE)
  )
}

tasks <- list(
  full_fit = compute_full_fit,
  hc1 = function(terms) coeftable(feols(xpd(y ~ .[terms]), data, vcov = "hetero")),
  fixed_effects = function(terms) {
    coeftable(feols(xpd(y ~ .[terms] | firm + year), data, vcov = ~firm))
  }
)

model_terms <- paste0("x", 0:19)
for (name in arguments[-(1:2)]) {
  tasks[[name]](model_terms) # warm-up
  measure_seconds <- function(term) system.time(tasks[[name]](c(model_terms, term)))[["elapsed"]]
  cat(name, vapply(paste0("x", 20:24), measure_seconds, 0), "\n")
}
