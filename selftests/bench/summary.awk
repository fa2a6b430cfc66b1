# SPDX-License-Identifier: GPL-2.0
# Turns the lines of measure into tables and verdicts. Noise only adds, so the best round counts.

function remember(list, word) {
	if (index(list " ", " " word " ") == 0)
		list = list " " word
	return list
}

function has(part, tool, subject) {
	return (unit, part, tool, subject) in best
}

function get(part, tool, subject) {
	return has(part, tool, subject) ? best[unit, part, tool, subject] : 0
}

# What the tool adds.
function cost(part, tool, subject) {
	if (!has(part, tool, subject))
		return 0
	return get(part, tool, subject) - get(part, "none", subject)
}

function verdict(text, value, base, limit) {
	if (value && base)
		printf "  %-62s %8.*f  (at most %s) %s\n", text, (limit < 100 ? 2 : 0),
			value / base, limit, (value / base <= limit ? "met" : "MISSED")
}

function mean(part, tool, names, n, i, sum) {
	n = split(subjects[part], names)
	for (i = 1; i <= n; i++) {
		if (cost(part, tool, names[i]) <= 0)
			return 0
		sum += log(cost(part, tool, names[i]))
	}
	return exp(sum / n)
}

# The greatest cost of a tool, or its greatest ratio to another.
function worst(part, tool, other, names, n, i, base, most) {
	n = split(subjects[part], names)
	for (i = 1; i <= n; i++) {
		base = other ? cost(part, other, names[i]) : 1
		if (base > 0 && cost(part, tool, names[i]) / base > most)
			most = cost(part, tool, names[i]) / base
	}
	return most
}

function per_call(part, title, names, list, n, i, t) {
	if (!((unit, part) in tools))
		return
	printf "\n%s added to a call: %s\n%-18s", (unit == "time" ? "Nanoseconds" : "Instructions"),
		title, ""
	n = part == "shapes" ? split(subjects[part], names) : 0
	for (i = 1; i <= n; i++)
		printf "%9s", names[i]
	printf "%9s%9s\n", "geomean", "worst"
	split(tools[unit, part], list)
	for (t = 2; t in list; t++) {
		printf "%-18s", list[t]
		for (i = 1; i <= n; i++)
			printf "%9.0f", cost(part, list[t], names[i])
		printf "%9.0f%9.0f\n", mean(part, list[t]), worst(part, list[t])
	}
	if (part == "kernel") {
		verdict("of bpftrace's", mean(part, "probestat"), mean(part, "bpftrace"), 1)
	} else if (unit == "time") {
		verdict("of libbpf's", mean(part, "probestat"), mean(part, "libbpf"), 0.5)
		verdict("of SystemTap's", mean(part, "probestat"), mean(part, "stap"), 0.333)
		verdict("worst function, of libbpf's", worst(part, "probestat", "libbpf"), 1, 1.15)
		verdict("four counters with --direct-read, of libbpf's",
			mean(part, "probestat_direct4"), mean(part, "libbpf4"), 0.5)
	} else if (part == "shapes" && arch == "x86_64") {
		verdict("worst shape", worst(part, "probestat"), 1, 3400)
		verdict("worst shape with --direct-read", worst(part, "probestat_direct"), 1, 2500)
	} else if (part == "real" && arch == "x86_64") {
		verdict("of libbpf's", mean(part, "probestat"), mean(part, "libbpf"), 0.95)
		verdict("worst function, of libbpf's", worst(part, "probestat", "libbpf"), 1, 1.9)
	} else if (part == "real") {
		verdict("with --direct-read, of libbpf's", mean(part, "probestat_direct"),
			mean(part, "libbpf"), 0.85)
	}
}

# One row of the table of options. Without a limit, it has no verdict.
function option(name, text, limit, value, plain) {
	value = cost("options", "probestat_" name, "push")
	plain = cost("options", "probestat_plain", "push")
	text = sprintf("%-54s %7.0f", text, value)
	if (limit && unit == "instructions")
		verdict(text, value, plain, limit)
	else if (value && plain)
		printf "  %-62s %8.2f\n", text, value / plain
}

function options() {
	if (!((unit, "options") in tools))
		return
	printf "\n%s added to a call, and their ratio to a plain call's\n",
		(unit == "time" ? "Nanoseconds" : "Instructions")
	option("plain", "a plain call: -e task-clock")
	option("defaults", "the default events", arch == "x86_64" ? 1.2 : 0)
	option("tid", "--by tid", 1.1)
	option("rejected", "an --if that rejects the call", 1.1)
	option("accepted", "an --if that accepts it")
	option("tree", "--tree", 1.15)
	option("slowest", "--slowest 5, for a call that is not kept", 1.15)
	option("caller", "--by caller", 1.25)
	option("variable", "--by an integer variable")
}

# Prints the results of the parts that match, as they are.
function listing(pattern, title, key, i, shown) {
	for (i = 1; i <= nr_keys; i++) {
		split(keys[i], key, SUBSEP)
		if (key[1] != unit || key[2] !~ "^" pattern)
			continue
		if (!shown++)
			printf "\n%s (%s)\n", title, unit
		printf "  %-20s %-16s %-16s %12.1f\n", key[2], key[3], key[4], best[keys[i]]
	}
	return shown
}

function growth(tool, part) {
	return has(part, tool, "push") ? get(part, tool, "push") - get("scale:one", tool, "push") : 0
}

function scale(one) {
	if (!listing("scale", "A probed call"))
		return
	one = get("scale:one", "probestat", "push")
	if (growth("libbpf", "scale:probes"))
		verdict("10,000 probes, less what they add to libbpf, of one",
			get("scale:probes", "probestat", "push") - growth("libbpf", "scale:probes"),
			one, 1.15)
	verdict("1,000 threads, of one", get("scale:threads", "probestat", "push"), one, 1.15)
}

function per_record(tool, subject) {
	return (get("trace:30000", tool, subject) - get("trace:10000", tool, subject)) * 1e6 / 20000
}

function trace(ours, perf) {
	ours = per_record("probestat", "exit")
	perf = per_record("perf", "exit") + per_record("perf", "script-exit")
	if (!ours)
		return
	printf "\nA traced call and its text (%s): probestat %.0f, perf record and script %.0f\n",
		(unit == "time" ? "ns" : unit), ours, perf
	verdict("of perf's", ours, perf, 0.5)
}

function waits() {
	listing("start", "Milliseconds to the result and to the exit")
	verdict("of bpftrace's", get("start", "probestat", "result"),
		get("start", "bpftrace", "result"), 0.1)
	verdict("from a plan, of libbpf's", get("start", "probestat_plan", "result"),
		get("start", "libbpf", "result"), 1)
	listing("attach", "Milliseconds to attach to many functions, call them and detach")
	verdict("5,000 functions, of 500", get("attach:5000", "probestat", "exit"),
		get("attach:500", "probestat", "exit"), 10)
	verdict("5,000 functions, of libbpf's result", get("attach:5000", "probestat", "result"),
		get("attach:5000", "libbpf", "result"), 2.5)
	verdict("5,000 functions, of bpftrace's", get("attach:5000", "probestat", "exit"),
		get("attach:5000", "bpftrace", "exit"), 1)
}

function redis(unprobed, slowdown) {
	if (!listing("redis", "Nanoseconds for a pipelined GET of Redis"))
		return
	unprobed = get("redis", "none", "get")
	slowdown = cost("redis", "probestat_limited", "get")
	verdict("percent of throughput lost with --max-overhead 2%", 100 * slowdown,
		unprobed + slowdown, 3)
	verdict("that slowdown, of libbpf's", slowdown, cost("redis", "libbpf", "get"), 0.1)
}

{
	key = $1 SUBSEP $2 SUBSEP $3 SUBSEP $4
	if (!(key in best))
		keys[++nr_keys] = key
	if (!(key in best) || $5 < best[key])
		best[key] = $5 + 0
	units = remember(units, $1)
	tools[$1, $2] = remember(tools[$1, $2], $3)
	subjects[$2] = remember(subjects[$2], $4)
}

END {
	split(units, unit_list)
	for (u = 1; u in unit_list; u++) {
		unit = unit_list[u]
		per_call("shapes", "six shapes")
		per_call("real", "50 real functions")
		options()
		per_call("kernel", "a kernel function")
		listing("traps", "Functions of the libraries")
		verdict("percent that are stepped or refused",
			100 * (get("traps", "probestat", "stepped") + get("traps", "probestat", "refused")),
			get("traps", "probestat", "all"), 5)
		verdict("percent that can take more than two traps",
			100 * (get("traps", "probestat", "all") - get("traps", "probestat", "two")),
			get("traps", "probestat", "all"), 5)
		scale()
		listing("memory", "Kernel memory with PROBESxTHREADS")
		trace()
		waits()
		listing("views", "Milliseconds to read the probes in debugfs")
		listing("python", "Microseconds of python's work after its warm-up")
		verdict("of unprobed", get("python", "probestat", "work"),
			get("python", "none", "work"), 1.1)
		redis()
	}
}
