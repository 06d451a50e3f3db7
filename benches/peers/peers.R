# R's tools on one workload. Usage: Rscript peers.R WORKLOAD PACKAGE FOLDER BUDGET
arguments <- commandArgs(trailingOnly = TRUE)
library(arguments[2], character.only = TRUE)
budget <- as.numeric(arguments[4])

columns <- readLines(file.path(arguments[3], "names"))
path <- file.path(arguments[3], "columns")
numbers <- readBin(path, "double", file.size(path) / 8, endian = "little")
rows <- as.data.frame(matrix(numbers, ncol = length(columns), dimnames = list(NULL, columns)))
slopes <- grep("^x", columns, value = TRUE)
on <- function(response, ...) reformulate(c(slopes, ...), str2lang(response))

answer <- function(fit, estimates = coef(fit), covariance = vcov(fit)) {
  errors <- sqrt(diag(as.matrix(covariance)))[seq_along(estimates)]
  list(value = as.numeric(logLik(fit)), estimates = estimates, errors = errors)
}
logit <- function() glm(on("y"), binomial, rows)
mixed <- function(family, nodes) {
  fit <- glmer(on("y", "(1 | g)"), rows, family, glmerControl("bobyqa"), nAGQ = nodes)
  answer(fit, fixef(fit))
}
if (arguments[1] == "profile") fitted <- logit()

task <- switch(arguments[1],
  family_gamma = function() {
    fit <- glm(on("y"), Gamma("log"), rows)
    list(estimates = coef(fit), errors = sqrt(diag(vcov(fit, dispersion = gamma.dispersion(fit)))))
  },
  family_weibull = function() answer(survreg(on("Surv(y, event)"), rows)),
  family_tobit = function() answer(survreg(on("Surv(y, y > 0, type = 'left')"), rows, dist = "gaussian")),
  family_cox = function() answer(coxph(on("Surv(y, event)"), rows, timefix = FALSE)),
  family_ordered_logit = function() {
    answer(polr(on("factor(y)"), rows, Hess = TRUE, control = list(reltol = 1e-10)))
  },
  family_multinomial = function() {
    fit <- multinom(on("factor(y)"), rows, Hess = TRUE, trace = FALSE, reltol = 1e-10)
    answer(fit, as.vector(t(coef(fit))))
  },
  # With one choice in a group, Breslow's likelihood is the exact one, and faster.
  conditional_logit = function() answer(clogit(on("y", "strata(g)"), rows, method = "breslow")),
  random_logit = function() mixed(binomial, 1),
  random_logit_25 = function() mixed(binomial, 25),
  random_poisson = function() mixed(poisson, 1),
  clustered = function() {
    fit <- logit()
    answer(fit, covariance = vcovCL(fit, rows$g, type = "HC0"))
  },
  profile = function() list(estimates = suppressMessages(confint(fitted, "x1"))),
  # The resamples differ from hessia's, so the standard errors are not compared.
  bootstrap = function() {
    fit <- logit()
    answer(fit, covariance = vcovBS(fit, R = 100, start = TRUE))[c("value", "estimates")]
  }
)

# The rule of `best_time` in measurement.rs.
times <- c()
while (length(times) == 0 || sum(times) < budget * if (length(times) < 3) 5 else 1) {
  start <- Sys.time()
  found <- task()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
found$seconds <- min(times)
json <- function(key) {
  text <- paste(sprintf("%.17g", found[[key]]), collapse = ",")
  sprintf(if (key %in% c("estimates", "errors")) '"%s":[%s]' else '"%s":%s', key, text)
}
cat("{", paste(sapply(names(found), json), collapse = ","), "}\n")
