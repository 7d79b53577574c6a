# praznik's side of bench_laptop.py. It loads the data, and then answers each line "CRITERION K THREADS" with the CPU
# and wall-clock seconds of one call, and the picks.
options(warn = 2) # such as being given fewer threads than asked
given <- commandArgs(trailingOnly = TRUE)
folder <- given[1]
rows <- as.integer(given[2])
features <- as.integer(given[3])
bytes <- as.integer(given[4])

read_factor <- function(source) {
  codes <- as.integer(readBin(source, "raw", rows))
  seen <- sort(unique(codes))
  structure(match(codes, seen), levels = as.character(seen), class = "factor")
}
source <- file(file.path(folder, "X"), "rb")
X <- lapply(seq_len(features), function(j) if (bytes == 1) read_factor(source) else readBin(source, "double", rows))
close(source)
X <- list2DF(setNames(X, paste0("x", seq_len(features))))
y <- read_factor(file.path(folder, "y"))

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- strsplit(line, " ")[[1]]
  select <- getExportedValue("praznik", request[1])
  k <- as.integer(request[2])
  threads <- as.integer(request[3])
  # The clock counts milliseconds, so short calls are repeated.
  calls <- 1
  repeat {
    spent <- system.time(for (call in seq_len(calls)) picks <- select(X, y, k = k, threads = threads)$selection, FALSE)
    if (spent[[1]] >= 0.04) break
    calls <- calls * 4
  }
  cat((spent[[1]] + spent[[2]]) / calls, spent[[3]] / calls, picks, "\n")
  flush(stdout())
}
