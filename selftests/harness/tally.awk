# SPDX-License-Identifier: GPL-2.0
# Turns the output of run-each into one line for each test, with the details of those that fail.
# Appends "PASSED FAILED SKIPPED" to $dir/totals, and the report of a failure to $dir/failures.
# Variables: where, verbose, dir.

function report(status, seconds,    problem, line) {
	if (status == "")
		problem = "the guest stopped"
	else if (status && !failed)
		problem = "exit status " status
	else if (planned != passed + failed + skipped)
		problem = "it did not finish"
	else if (!planned)
		problem = "it checked nothing"
	if (problem != "") {
		failed++
		details = details "    not ok: " problem "\n"
	}
	line = sprintf("%-4s %-22s %-32s %4d passed", failed ? "FAIL" : "ok", where, test, passed)
	if (failed)
		line = line ", " failed " failed"
	if (skipped)
		line = line ", " skipped " skipped"
	line = line ", " seconds " s\n" (failed || verbose ? details : "")
	printf "%s", line
	if (failed)
		printf "%s", line >>(dir "/failures")
	print passed, failed, skipped >>(dir "/totals")
	fflush()
	test = ""
}

$1 == "@begin" {
	test = $2
	# FEATURE/NAME for a host or guest test, and NAME for the others.
	sub(/.*\/(guest|host|lint|unit)\//, "", test)
	details = ""
	passed = failed = skipped = planned = 0
	next
}
$1 == "@end" { report($2, $3); next }
test == "" { print; next }
/^ok .*# SKIP/ { skipped++; if (!verbose) next }
/^ok / && !/# SKIP/ { passed++; if (!verbose) next }
/^not ok / { failed++ }
/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }
/./ { details = details "    " $0 "\n" }
END { if (test != "") report("", 0) }
