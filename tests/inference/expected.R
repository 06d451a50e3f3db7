# Writes rows.csv, the simulated table of these tests and of tests/shapes, and expected.json, what R finds in it.
# Run it in this folder: Rscript expected.R
suppressMessages({library(sandwich); library(survival); library(MASS); library(numDeriv)})
set.seed(20)
n <- 240
d <- data.frame(x = round(rnorm(n), 2), z = round(runif(n, 0.5, 4), 2), g = sample(c("a", "b", "c"), n, TRUE),
                h = sample(c("u", "v"), n, TRUE), site = sample(24, n, TRUE), w = sample(4, n, TRUE),
                year = sample(1990:2020, n, TRUE))
d <- within(d, {
  y <- round(1 + 0.8 * x - 0.5 * z + (g == "b") + rnorm(24)[site] / 2 + rnorm(n), 2)
  pass <- rbinom(n, 1, plogis(-0.5 + 0.9 * x + 0.6 * log(z) + 0.7 * (g == "c") - 0.5 * x * (g == "b")))
  count <- rnbinom(n, mu = exp(0.4 + 0.4 * x + 0.2 * z), size = 4)
  time <- ceiling(20 * rweibull(n, 1.5, exp(0.4 * x + 0.02 * (year - 2005))))
  event <- rbinom(n, 1, 0.75)
  grade <- findInterval(0.7 * x + 0.05 * (year - 2005) + rlogis(n), c(-1, 0.3, 1.5)) + 1
  peak <- round(30 + 5 * ((-log(runif(n)))^-0.15 - 1) / 0.15, 2)
  rate <- round(12 * z / (1.5 + z) + 1.5 * (h == "v") * z / (1.5 + z) + rt(n, 4) / 2, 2)
  patchy <- ifelse(seq_len(n) %% 10 == 3, NA, round(rnorm(n), 2))
})
write.csv(d, "rows.csv", row.names = FALSE, quote = FALSE)

out <- list()
tight <- glm.control(1e-14, 100)
errors <- function(v) sqrt(diag(v))
summarised <- function(m, v = vcov(m)) c(coef(m), errors(v))
delta <- function(f, b, v) { j <- jacobian(f, b); c(f(b), errors(j %*% v %*% t(j))) }
# The limits at which a profile log-likelihood has fallen by the chi-squared quantile.
limits <- function(profile, at, reach, level = 0.95) {
  top <- profile(at); f <- function(v) 2 * (top - profile(v)) - qchisq(level, 1)
  c(uniroot(f, c(at - reach[1], at), tol = 1e-11)$root, uniroot(f, c(at, at + reach[2]), tol = 1e-11)$root)
}
newton <- function(f, b) {
  b <- optim(b, f, method = "BFGS", control = list(fnscale = -1, reltol = 1e-14, maxit = 1000))$par
  for (i in 1:3) b <- b - solve(hessian(f, b, method.args = list(d = 0.01)), grad(f, b))
  b
}

# Covariances and weights: estimates, then standard errors.
p <- glm(count ~ x + z, poisson, d, control = tight)
out$observed <- summarised(p)
out$observed_matrix <- vcov(p)
out$outer_product <- summarised(p, vcovOPG(p))
out$sandwich <- summarised(p, sandwich(p))
out$clustered <- summarised(p, vcovCL(p, d$site, type = "HC0"))
long <- d[rep(seq_len(n), d$w), ]
pl <- glm(count ~ x + z, poisson, long, control = tight)
out$frequency_observed <- summarised(pl)
out$frequency_outer_product <- summarised(pl, vcovOPG(pl))
out$frequency_sandwich <- summarised(pl, sandwich(pl))
out$frequency_clustered <- summarised(pl, vcovCL(pl, long$site, type = "HC0"))
out$frequency_criteria <- c(logLik(pl), AIC(pl), BIC(pl))
pw <- glm(count ~ x + z, poisson, d, weights = w, control = tight)
out$sampling <- summarised(pw, sandwich(pw))
out$sampling_clustered <- summarised(pw, vcovCL(pw, d$site, type = "HC0"))
# The exact bootstrap errors of a mean: by row, by observation, and (to first order) by cluster.
spread <- function(y) sqrt(sum((y - mean(y))^2)) / length(y)
out$bootstrap <- c(spread(d$y), spread(long$y), sqrt(sum(tapply(d$y - mean(d$y), d$site, sum)^2)) / n)

# Intervals.
logit <- function(formula, data = d) glm(formula, binomial, data, control = tight)
m <- logit(pass ~ x + z + g)
out$wald_99 <- confint.default(m, "x", 0.99)
out$profile_slope <- limits(function(v) c(logLik(glm(pass ~ z + g, binomial, d, offset = v * x, control = tight))), coef(m)[["x"]], c(1, 1))
out$ratio <- delta(function(b) b[3] / b[2], coef(m), vcov(m))
out$profile_ratio <- limits(function(v) c(logLik(logit(pass ~ I(x + v * z) + g, transform(d, v = unname(v))))), out$ratio[1], c(1, 1))
s <- survreg(Surv(time, event) ~ x, d, control = survreg.control(rel.tolerance = 1e-13))
out$shape <- c(1 / s$scale, errors(vcov(s))[3] / s$scale, exp(c(-1, 1) * qnorm(0.975) * errors(vcov(s))[3]) / s$scale)
out$profile_shape <- limits(function(v) survreg(Surv(time, event) ~ x, d, scale = 1 / v)$loglik[2], 1 / s$scale, c(0.5, 0.5), 0.9)
gev <- function(b) { u <- 1 + b[3] * (d$peak - b[1]) / b[2]; if (b[2] <= 0 || any(u <= 0)) -1e10 else sum(-log(b[2]) - (1 + 1 / b[3]) * log(u) - u^(-1 / b[3])) }
rise <- function(scale, shape) scale * ((-log(0.99))^-shape - 1) / shape
b <- newton(gev, c(30, 5, 0.1))
out$return_level <- delta(function(b) b[1] + rise(b[2], b[3]), b, solve(-hessian(gev, b, method.args = list(d = 0.01))))
held <- function(v) optim(b[c(1, 3)], function(q) gev(c(q[1], (v - q[1]) / rise(1, q[2]), q[2])), control = list(fnscale = -1, reltol = 1e-15, maxit = 5000))$value
out$profile_return_level <- limits(held, out$return_level[1], c(12, 25))

# Tests of g: the statistic and its p-value.
m0 <- logit(pass ~ x + z)
tested <- function(statistic, df) c(statistic, pchisq(statistic, df, lower.tail = FALSE))
out$wald_test <- tested(coef(m)[4:5] %*% solve(vcov(m)[4:5, 4:5], coef(m)[4:5]), 2)
out$robust_wald_test <- tested(coef(m)[4:5] %*% solve(sandwich(m)[4:5, 4:5], coef(m)[4:5]), 2)
out$likelihood_ratio_test <- tested(deviance(m0) - deviance(m), 2)
out$score_test <- tested(anova(m0, m, test = "Rao")$Rao[2], 2)
out$equal_levels_test <- tested(deviance(logit(pass ~ x + z + I(g != "a"))) - deviance(m), 1)
out$exponential_test <- tested(2 * (s$loglik[2] - survreg(Surv(time, event) ~ x, d, scale = 1)$loglik[2]), 1)
years <- logit(pass ~ x + poly(year, 2))
nested <- anova(logit(pass ~ x), years, test = "Rao")
out$year_tests <- c(coef(years)[3:4] %*% solve(vcov(years)[3:4, 3:4], coef(years)[3:4]), nested$Deviance[2], nested$Rao[2])
out$criteria <- c(logLik(m), AIC(m), BIC(m))
out$restricted_criteria <- c(logLik(m0), AIC(m0), BIC(m0))

# Predictions: estimates, then standard errors.
new <- data.frame(x = c(-1, 0.5, 2), z = c(1, 2, 5), g = c("c", "b", "c"), year = c(1995, 2010, 2030))
rich <- logit(pass ~ x * g + log(z) + I(x^2))
out$probability <- unlist(predict(rich, new, "response", se.fit = TRUE)[1:2])
link <- predict(p, new, se.fit = TRUE)
out$mean_limits <- exp(c(link$fit - qnorm(0.975) * link$se.fit, link$fit + qnorm(0.975) * link$se.fit))
cox <- coxph(Surv(time, event) ~ x + year, d, control = coxph.control(eps = 1e-12, toler.chol = 1e-13))
out$cox <- summarised(cox)
out$cox_prediction <- unlist(predict(cox, new, se.fit = TRUE, reference = "zero"))
ordinal <- function(b, data, grade) { eta <- b[1] * data$x + b[2] * (data$year - 2005) / 10; cuts <- c(-Inf, b[3:5], Inf); plogis(cuts[grade + 1] - eta) - plogis(cuts[grade] - eta) }
total <- function(b) sum(log(ordinal(b, d, d$grade)))
o <- polr(factor(grade) ~ x + I((year - 2005) / 10), d)
b <- newton(total, c(coef(o), o$zeta))
out$top_grade <- delta(function(b) ordinal(b, new, 4), b, solve(-hessian(total, b)))
out$ordinal <- delta(function(b) c(b[1], b[2] / 10, b[3:5] + 200.5 * b[2]), b, solve(-hessian(total, b)))

# Average marginal effects of x, gb, gc and z, from the derivatives by hand.
effects <- function(b, w) {
  eta <- function(data) drop(model.matrix(~ x * g + log(z) + I(x^2), data) %*% b)
  at <- function(level) plogis(eta(transform(d, g = factor(level, c("a", "b", "c")))))
  slope <- dlogis(eta(d))
  columns <- cbind(slope * (b[2] + 2 * b[6] * d$x + b[7] * (d$g == "b") + b[8] * (d$g == "c")), at("b") - at("a"), at("c") - at("a"), slope * b[5] / d$z)
  apply(columns, 2, weighted.mean, w)
}
out$marginal_effects <- delta(function(b) effects(b, rep(1, n)), coef(rich), vcov(rich))
heavy <- logit(pass ~ x * g + log(z) + I(x^2), long)
out$weighted_marginal_effects <- delta(function(b) effects(b, d$w), coef(heavy), vcov(heavy))

# The first three rows that are used: log-likelihoods, then scores by coefficient.
gappy <- glm(count ~ x + patchy, poisson, d, control = tight)
out$contributions <- c(dpois(gappy$y, fitted(gappy), TRUE)[1:3], estfun(gappy)[1:3, ])

# Fixed values and penalties.
out$fixed_slope <- summarised(glm(count ~ z, poisson, d, offset = 0.3 * x, control = tight))
out$fixed_shape <- summarised(survreg(Surv(time, event) ~ x, d, scale = 0.5))
plain <- function(b) sum(dbinom(d$pass, 1, plogis(b[1] + b[2] * d$x + b[3] * d$z), TRUE))
penalised <- function(penalty) { f <- function(b) plain(b) - penalty(b); b <- newton(f, coef(m0)); c(b, errors(solve(-hessian(f, b))), plain(b), penalty(b)) }
out$ridge <- penalised(function(b) 10 / 2 * sum(b[2:3]^2))
out$cauchy_prior <- penalised(function(b) -sum(dcauchy(b[2:3], 0, 0.5, TRUE)))

# Least squares.
curve <- nls(rate ~ (top + shift * (h == "v")) * z / (half + z), d, list(top = 12, shift = 1, half = 1), nls.control(tol = 1e-8, nDcentral = TRUE))
out$nls <- summarised(curve)
# The bread is the whole Hessian, which holds under a wrong curve too; sandwich() would take J'J.
bread <- solve(hessian(function(b) with(d, sum((rate - (b[1] + b[2] * (h == "v")) * z / (b[3] + z))^2) / 2), coef(curve)))
out$nls_sandwich <- summarised(curve, bread %*% crossprod(estfun(curve)) %*% bread)
out$nls_criteria <- c(logLik(curve), AIC(curve), BIC(curve))
out$nls_shift <- c(coef(curve)[2] + qt(c(0.025, 0.975), n - 3) * errors(vcov(curve))[2], coef(summary(curve))[2, 4])
out$nls_frequency <- summarised(update(curve, data = long))
huber <- function(b) { r <- abs(d$rate - b[1] * d$z / (b[2] + d$z)); sum(ifelse(r < 0.8, r^2 / 2, 0.8 * r - 0.32)) }
b <- optim(c(12, 1.5), huber, control = list(reltol = 1e-16, maxit = 5000))
out$huber <- c(b$par, b$value)

lines <- sapply(out, function(values) paste(sprintf("%.12g", as.numeric(values)), collapse = ", "))
cat("{\n", paste0('  "', names(out), '": [', lines, "]", collapse = ",\n"), "\n}\n", sep = "", file = "expected.json")
