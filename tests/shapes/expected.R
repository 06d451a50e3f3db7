# Writes expected.json, what R finds in the table of tests/inference. Run it in this folder: Rscript expected.R
suppressMessages({library(survival); library(numDeriv); library(nnet); library(MASS); library(mvtnorm)})
d <- read.csv("../inference/rows.csv")
d$row <- seq_len(nrow(d)) - 1
out <- list()
errors <- function(v) sqrt(diag(v))
# Estimates, standard errors, and the log-likelihood.
summarised <- function(m, v = vcov(m)) c(coef(m), if (inherits(m, "survreg")) log(m$scale), errors(v), logLik(m))
maximised <- function(f, b) {
  curvature <- function(b) hessian(f, b, method.args = list(d = 0.02))
  b <- optim(b, f, method = "BFGS", control = list(fnscale = -1, reltol = 1e-14, maxit = 1000))$par
  for (i in 1:3) b <- b - solve(curvature(b), grad(f, b))
  c(b, errors(solve(-curvature(b))), f(b))
}
tight <- glm.control(1e-14, 100)

# Missing values that mean something.
lower <- ifelse(d$y < -2, NA, ifelse(d$row %% 5 == 0, d$y, pmin(floor(d$y), 2)))
upper <- ifelse(d$y >= 2, NA, ifelse(d$row %% 5 == 0, d$y, pmax(floor(d$y) + 1, -2)))
out$interval <- summarised(survreg(Surv(lower, upper, type = "interval2") ~ x + z, d, dist = "gaussian", control = survreg.control(rel.tolerance = 1e-13)))
out$heckman <- maximised(function(b) with(d, {
  work <- b[3] + b[4] * x + b[5] * z; rho <- tanh(b[7] / 2); r <- (y - b[1] - b[2] * patchy) / exp(b[6])
  seen <- dnorm(r, log = TRUE) - b[6] + pnorm((work + rho * r) / sqrt(1 - rho^2), log.p = TRUE)
  sum(ifelse(pass == 0, pnorm(-work, log.p = TRUE), ifelse(is.na(patchy), pnorm(work, log.p = TRUE), seen)))
}), c(0.5, 0, 0, 0.5, 0.2, 0.4, -1))

# Groups. In each, the row with the highest y is the chosen one.
choose <- function(set) ave(d$y, set, FUN = function(y) seq_along(y) == which.max(y))
sets <- list(pairs = d$row %/% 2, interleaved = d$row %% 60, unequal = floor(sqrt(8 * d$row)), large = d$row %% 3)
for (name in names(sets)) {
  set <- sets[[name]]
  chosen <- choose(set)
  out[[paste0("clogit_", name)]] <- summarised(clogit(chosen ~ x + z + strata(set), d, eps = 1e-12, toler.chol = 1e-13))
}
set <- sets$interleaved
chosen <- choose(set)
out$clogit_sandwich <- summarised(clogit(chosen ~ x + z + strata(set) + cluster(set), d, method = "breslow"))
set <- d$row %/% 4
chosen <- choose(set)
out$clogit_incomplete <- summarised(clogit(chosen ~ x + patchy + strata(set), d, subset = ave(chosen * is.na(patchy), set) == 0))
out$cox_few_strata <- summarised(coxph(Surv(time, event) ~ x + z + strata(g), d))
out$cox_many_strata <- summarised(coxph(Surv(time, event) ~ x + g + strata(site), d))
out$cox_robust <- summarised(coxph(Surv(time, event) ~ x + z, d, robust = TRUE))
out$cox_incomplete <- summarised(coxph(Surv(time, event) ~ x + patchy + strata(g), d))

# Series. An autoregression given each first value is a regression on the lag.
lagged <- lm(y ~ before, transform(d, before = ave(y, site, FUN = function(y) c(NA, head(y, -1)))))
out$panel <- c(coef(lagged), errors(sandwich::sandwich(lagged)), errors(sandwich::vcovCL(lagged, ~site, type = "HC0")), logLik(lagged))
# The local-level likelihood is the joint density of the differences between successive readings.
walk <- ifelse(is.na(d$patchy), NA, cumsum(d$x) + d$y)
seen <- which(!is.na(walk)); steps <- diff(diag(length(seen)))
out$local_level <- maximised(function(b) dmvnorm(diff(walk[seen]), sigma = exp(b[1]) * tcrossprod(steps) + b[2] * diag(diff(seen)), log = TRUE), c(1, 1.5))
switching <- d$y + 5 * (d$row %/% 15 %% 3 == 0)
out$hidden_markov <- maximised(function(b) {
  stay <- plogis(b[5:6]); move <- rbind(c(stay[1], 1 - stay[1]), c(1 - stay[2], stay[2]))
  forward <- rev(1 - stay) / sum(1 - stay)
  for (y in switching) forward <- (forward * dnorm(y, b[1:2], exp(b[3:4]))) %*% move
  log(sum(forward))
}, c(0.2, 5, 0.4, 0.4, 3, 2.5))

# Vectors and matrices.
m <- multinom(g ~ x, d, reltol = 1e-16, trace = FALSE)
out$multinomial <- maximised(function(b) { eta <- cbind(0, b[1] + b[2] * d$x, b[3] + b[4] * d$x); sum(eta[cbind(d$row + 1, as.integer(factor(d$g)))] - log(rowSums(exp(eta)))) }, c(t(coef(m))))
m <- polr(factor(grade) ~ x, d, method = "probit")
out$ordered_probit <- maximised(function(b) { cuts <- c(-Inf, b[2:4], Inf); sum(log(pnorm(cuts[d$grade + 1] - b[1] * d$x) - pnorm(cuts[d$grade] - b[1] * d$x))) }, c(coef(m), m$zeta))
out$spread_by_level <- c(tapply(d$y, d$g, mean), tapply(d$y, d$g, function(y) sqrt(mean((y - mean(y))^2))))
# For normal data the variance of a covariance is (s_ii s_jj + s_ij^2) / n, and of a correlation (1 - r^2)^2 / n.
s <- cov.wt(d[c("y", "x", "peak")], method = "ML")$cov; r <- cov2cor(s)[lower.tri(s)]
out$covariance <- c(s[lower.tri(s, TRUE)], sqrt((outer(diag(s), diag(s)) + s^2) / nrow(d))[lower.tri(s, TRUE)])
out$correlation <- c(r, (1 - r^2) / sqrt(nrow(d)))

# Models that the tests write in roundabout ways.
out$logit <- summarised(glm(pass ~ x + z, binomial, d, control = tight))
out$poisson <- summarised(glm(count ~ x + z, poisson, d, control = tight))
out$weibull <- summarised(survreg(Surv(time, event) ~ x, d, control = survreg.control(rel.tolerance = 1e-13)))

lines <- sapply(out, function(values) paste(sprintf("%.12g", as.numeric(values)), collapse = ", "))
cat("{\n", paste0('  "', names(out), '": [', lines, "]", collapse = ",\n"), "\n}\n", sep = "", file = "expected.json")
