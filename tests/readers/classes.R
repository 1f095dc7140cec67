# Writes classes.rds, a data frame with the classes that tibble, haven and bit64 use.
d <- data.frame(
  day = as.Date(c("2001-02-03", NA, "1950-01-01")),
  moment = as.POSIXct(c("2001-02-03 10:00:00", NA, "2001-02-04 00:00:00"), tz = "UTC"),
  flag = c(TRUE, NA, FALSE),
  factor = factor(c("z", NA, "a"), levels = c("z", "a"))
)
d$answer <- structure(c(1, 2, 9), labels = c(yes = 1, no = 2, unsure = 9), label = "Asked",
                      na_values = 9, class = c("haven_labelled_spss", "haven_labelled"))
d$long <- structure(c(1, 2, 0) * 2^-1074, class = "integer64")
d$scaled <- scale(1:3)
d$list <- list(1, 1:2, "a")
class(d) <- c("tbl_df", "tbl", "data.frame")
saveRDS(d, "classes.rds")
