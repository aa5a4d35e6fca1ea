/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo doctor */
#include "commands/commands.h"
#include "health/health.h"

static void print_json(const struct list *findings, const struct list *gaps)
{
	struct json_t *doc = doc_begin();
	struct json_t *list = doc_array(doc, "findings");

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = findings->items[i];
		struct json_t *object = doc_object(list, NULL);

		doc_text(object, "code", finding->code);
		doc_text(object, "severity", severity_name(finding->severity));
		doc_text(object, "subject", finding->subject);
		doc_text(object, "message", finding->message);
		doc_text(object, "remedy", finding->remedy);
	}

	list = doc_array(doc, "unchecked");
	for (size_t i = 0; i < gaps->count; i++) {
		const struct gap *gap = gaps->items[i];
		struct json_t *object = doc_object(list, NULL);

		doc_text(object, "check", gap->check);
		doc_text(object, "message", gap->message);
	}
	doc_print(doc);
}

static void print_finding(const struct finding *finding)
{
	static const char *const colours[] = { COLOUR_RED, COLOUR_YELLOW, COLOUR_DIM };
	const char *severity = format("%-7s", severity_name(finding->severity));

	if (use_colour())
		severity = format("%s%s" COLOUR_OFF, colours[finding->severity], severity);
	printf("%s %s %s: %s\n", severity, finding->code, finding->subject, finding->message);
}

static void print_remedy(const struct finding *finding)
{
	struct list lines = wrap(format("Remedy: %s.", finding->remedy), 92);

	for (size_t i = 0; i < lines.count; i++)
		printf("        %s\n", (const char *)lines.items[i]);
}

/* Findings in a row that have the same remedy share it. */
static void print_findings(const struct list *findings)
{
	struct finding *const *all = (struct finding *const *)findings->items;

	for (size_t i = 0; i < findings->count; i++) {
		bool is_last = i + 1 == findings->count;

		print_finding(all[i]);
		if (is_last || strcmp(all[i + 1]->remedy, all[i]->remedy) != 0)
			print_remedy(all[i]);
	}
}

static void print_text(const struct list *findings, const struct list *gaps)
{
	struct list counts = { 0 };

	print_findings(findings);
	for (size_t i = 0; i < gaps->count; i++)
		printf("Not checked: %s.\n", ((const struct gap *)gaps->items[i])->message);
	if (findings->count == 0) {
		puts(gaps->count ? "Nothing else shows a problem." : "Nothing is wrong.");
		return;
	}
	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++)
		push(&counts,
		     count_text(count_findings(findings, severity), severity_name(severity)));
	printf("\n%s.\n", join(counts, ", "));
}

static struct list read_codes(const struct arguments *arguments, const char *list)
{
	struct list given = list ? split(list, ",") : (struct list){ 0 };
	struct list codes = { 0 };

	for (size_t i = 0; i < given.count; i++) {
		char *code = (char *)given.items[i] + strspn(given.items[i], " ");

		for (size_t length = strlen(code); length && code[length - 1] == ' '; length--)
			code[length - 1] = '\0';
		if (!is_finding_code(code))
			fail_usage(arguments,
				   "--ignore takes the codes of findings, and \"%s\" is none",
				   code);
		push(&codes, code);
	}
	return codes;
}

/* A missing file is no fault of this machine, so it must not give the exit code of one. */
static const struct gputopo_topology *load_expected(const struct arguments *arguments,
						    const char *source)
{
	struct gputopo_options *options =
		other_machine_options(arguments, source, CHECKUP_LOAD_FLAGS | GPUTOPO_LOAD_NVML);
	struct gputopo_topology *topology;
	struct gputopo_error error;

	number_gpus_by_address(options);
	ignore_nic_defaults(arguments, options);
	if (gputopo_load(options, &topology, &error) < 0)
		fail(EXIT_USAGE, "--expect: %s", error.message);
	hold(topology);

	/* What the good machine's source has lost is not compared, and the operator should know. */
	for (size_t i = 0; i < gputopo_warning_count(topology); i++) {
		const struct gputopo_warning *warning = gputopo_warning_at(topology, i);

		report_warning(warning->code, "%s: %s", source, warning->message);
	}
	return topology;
}

static unsigned int load_flags(const struct arguments *arguments)
{
	unsigned int flags = CHECKUP_LOAD_FLAGS;

	if (flag(arguments, "deep"))
		flags |= GPUTOPO_LOAD_ACS;
	if (!flag(arguments, "no-driver"))
		flags |= GPUTOPO_LOAD_NVML;
	return flags;
}

static int doctor(const struct arguments *arguments)
{
	struct checkup_options checkup = {
		.is_deep = flag(arguments, "deep"),
		.ignored_codes = read_codes(arguments, option_text(arguments, "ignore")),
	};

	if (option_text(arguments, "expect"))
		checkup.expected = load_expected(arguments, option_text(arguments, "expect"));

	/* The load's warnings become findings, so they are not printed twice. */
	struct gputopo_options *load_options = other_machine_options(
		arguments, rereadable(arguments->from), load_flags(arguments));
	const struct gputopo_topology *topology = load_for_checkup(arguments, load_options);
	checkup.other_vendor =
		load_other_vendor(arguments, load_options, load_flags(arguments), topology);

	struct list findings = examine(topology, &checkup);
	struct list gaps = find_gaps(topology);
	if (arguments->json)
		print_json(&findings, &gaps);
	else
		print_text(&findings, &gaps);

	const struct finding *gravest = findings.count ? findings.items[0] : NULL;
	enum severity fails_on = (enum severity)option_number(arguments, "fail-on", 0);
	return gravest && gravest->severity <= fails_on ? EXIT_FAILED : EXIT_DONE;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Check the machine and this process's environment; exit 1 on a fault",
	.run = doctor,
};
