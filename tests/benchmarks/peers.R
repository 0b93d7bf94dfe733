# Times one of R's solvers for r_peers.py: Rscript peers.R METHOD FOLDER N P ALPHA SECONDS
arguments <- commandArgs(trailingOnly = TRUE)
method <- arguments[1]
path <- function(name) file.path(arguments[2], name)
read <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)
A <- matrix(read("A"), as.integer(arguments[3]), as.integer(arguments[4]))
y <- read("y")
lambda <- read("lambda")
folds <- read("folds")
alpha <- as.numeric(arguments[5])
grouped <- if (ncol(A) == 2) data.frame(x = A[, 1], g = factor(A[, 2]), y = y)

solve <- switch(method,
  glmnet = function() {
    glmnet::glmnet(A, y, alpha = alpha, lambda = lambda, standardize = FALSE, intercept = FALSE)
  },
  cv.glmnet = function() {
    glmnet::cv.glmnet(A, y, alpha = alpha, foldid = folds, grouped = max(folds) < length(y))
  },
  gam = function() mgcv::gam(y ~ s(x, bs = "cr", k = 42), data = list(x = A[, 1], y = y)),
  lme = function() nlme::lme(y ~ x, grouped, random = ~ x | g),
  lmList = function() {
    fit <- nlme::lmList(y ~ x | g, grouped)
    summary(fit)
    fit
  },
  nlsList = function() nlme::nlsList(y ~ SSasymp(x, level, start, rate) | g, grouped),
  glm = function() summary(glm(y ~ A, family = binomial)),
  cv.binomial = function() glmnet::cv.glmnet(A, y, family = "binomial", foldid = folds),
  rlm = function() MASS::rlm(y ~ A),
  lmrob = function() robustbase::lmrob(y ~ A),
  rq = function() quantreg::rq(y ~ A, method = "fn"),
  leaps = function() leaps::regsubsets(A, y, nvmax = ncol(A), intercept = FALSE)
)

# The first call also loads the package, so there are always more.
times <- c()
while (length(times) < 3 || sum(times[-1]) < as.numeric(arguments[6])) {
  start <- Sys.time()
  fit <- suppressWarnings(solve())
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
answer <- switch(method,
  glmnet = as.matrix(fit$beta), cv.glmnet = fit$cvm, leaps = fit$ress, glm = coef(fit)[, 1],
  cv.binomial = min(fit$cvm), rlm = , lmrob = , rq = coef(fit), fitted(fit)
)
writeBin(c(min(times), as.numeric(answer)), path("answer"))
