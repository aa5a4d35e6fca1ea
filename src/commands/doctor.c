/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo doctor */
#include "commands/commands.h"
#include "health/health.h"

static void add_json(struct json_t *doc, const struct list *findings, const struct list *gaps)
{
	struct json_t *list = doc_array(doc, "findings");

	list_for_each(const struct finding *, finding, findings) {
		struct json_t *object = doc_object(list, NULL);

		doc_text(object, "code", finding->rule->code);
		doc_text(object, "severity", severity_name(finding->rule->severity));
		doc_text(object, "subject", finding->subject);
		doc_text(object, "message", finding->message);
		doc_text(object, "remedy", finding->rule->remedy);
	}

	list = doc_array(doc, "unchecked");
	list_for_each(const struct gputopo_warning *, gap, gaps) {
		struct json_t *object = doc_object(list, NULL);

		doc_text(object, "check", gap->code);
		doc_text(object, "message", gap->message);
	}
}

/* Findings in a row that have the same remedy share it. */
static void print_finding(const struct finding *finding, const struct finding *next)
{
	static const char *const colours[] = { COLOUR_RED, COLOUR_YELLOW, COLOUR_DIM };
	const struct rule *rule = finding->rule;
	const char *severity = format("%-7s", severity_name(rule->severity));

	if (use_colour())
		severity = format("%s%s" COLOUR_OFF, colours[rule->severity], severity);
	printf("%s %s %s: %s\n", severity, rule->code, finding->subject, finding->message);
	if (!next || !is_same(next->rule->remedy, rule->remedy))
		printf("        %s\n",
		       join(wrap(format("Remedy: %s.", rule->remedy), 92), "\n        "));
}

static void print_text(const struct checkup *checkup, const struct list *findings,
		       const struct list *gaps)
{
	struct list counts = { 0 };

	for (size_t i = 0; i < findings->count; i++)
		print_finding(findings->items[i], gputopo__list_at(findings, i + 1));
	list_for_each(const struct gputopo_warning *, gap, gaps)
		printf("Not checked: %s.\n", gap->message);
	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++)
		push(&counts, count_text((int64_t)checkup->findings[severity].count,
					 severity_name(severity)));
	if (findings->count)
		printf("\n%s.\n", join(counts, ", "));
	else
		puts(gaps->count ? "Nothing else shows a problem." : "Nothing is wrong.");
}

static struct list read_codes(const struct arguments *arguments, const char *list)
{
	struct list codes = list ? split(list, ",") : (struct list){ 0 };

	for (size_t i = 0; i < codes.count; i++) {
		char *code = gputopo__trim(codes.items[i], " ");

		if (!is_finding_code(code))
			fail_usage(arguments,
				   "--ignore takes the codes of findings, and \"%s\" is none",
				   code);
		codes.items[i] = code;
	}
	return codes;
}

/* A missing file is no fault of this machine, so it must not give the exit code of one. */
static const struct gputopo_topology *load_expected(const struct arguments *arguments,
						    const char *source)
{
	struct gputopo_error error;
	struct gputopo_topology *topology = load_to_compare(arguments, source, &error);

	if (!topology)
		fail(EXIT_USAGE, "--expect: %s", error.message);
	return hold(topology);
}

static int doctor(const struct arguments *arguments)
{
	unsigned int flags = CHECKUP_LOAD_FLAGS | unless_no_driver(arguments, GPUTOPO_LOAD_NVML);
	struct checkup checkup = {
		.is_deep = flag(arguments, "deep"),
		.ignored_codes = read_codes(arguments, option_text(arguments, "ignore")),
	};

	if (checkup.is_deep)
		flags |= GPUTOPO_LOAD_ACS;
	if (option_text(arguments, "expect"))
		checkup.expected = load_expected(arguments, option_text(arguments, "expect"));

	/* The load's warnings become findings, so they are not printed twice. */
	struct gputopo_options *options =
		other_machine_options(arguments, rereadable(arguments->from), flags);
	checkup.topology = load_for_checkup(arguments, options, flags, &checkup.other_vendor);

	struct list findings = examine(&checkup);
	struct list gaps = find_gaps(checkup.topology);
	if (arguments->json)
		add_json(arguments->json, &findings, &gaps);
	else
		print_text(&checkup, &findings, &gaps);

	const struct finding *gravest = gputopo__list_at(&findings, 0);
	enum severity fails_on = (enum severity)option_number(arguments, "fail-on", 0);
	return gravest && gravest->rule->severity <= fails_on ? EXIT_FAILED : EXIT_DONE;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Check the machine and this process's environment; exit 1 on a fault",
	.run = doctor,
};
