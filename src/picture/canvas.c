/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

static const struct {
	int size;
	const char *weight;
} fonts[] = {
	[FONT_TITLE] = { 15, "bold" },
	[FONT_BOLD] = { 12, "bold" },
	[FONT_PLAIN] = { 12, "normal" },
	[FONT_SMALL] = { 10, "normal" },
};

/* Monospaced fonts are 0.55 to 0.61 of their size wide. */
static int hundredths_a_column(enum font font)
{
	return fonts[font].size * 62;
}

int text_pixels(const char *text, enum font font)
{
	return text ? ((int)text_width(text) * hundredths_a_column(font) + 99) / 100 : 0;
}

static size_t columns_in(int pixels, enum font font)
{
	return (size_t)(pixels * 100 / hundredths_a_column(font));
}

void draw_text(FILE *out, int x, int y, int room, enum font font, const char *anchor,
	       const char *colour, const char *text)
{
	if (text)
		fprintf(out,
			"<text x=\"%d\" y=\"%d\" font-size=\"%d\" font-weight=\"%s\" "
			"text-anchor=\"%s\" fill=\"%s\">%s</text>\n",
			x, y, fonts[font].size, fonts[font].weight, anchor, colour,
			xml_text(shorten(text, columns_in(room, font))));
}

struct list small_lines(const char *text, int pixels)
{
	return text ? wrap(text, columns_in(pixels, FONT_SMALL)) : (struct list){ 0 };
}

int draw_small_lines(FILE *out, int x, int y, int room, int pitch, const char *text)
{
	struct list lines = small_lines(text, room);

	for (size_t i = 0; i < lines.count; i++)
		draw_text(out, x, y + (int)i * pitch, room, FONT_SMALL, "start", FAINT_INK,
			  lines.items[i]);
	return (int)lines.count * pitch;
}

void draw_box(FILE *out, struct box box, int radius, const char *fill, const char *stroke)
{
	fprintf(out,
		"<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\" fill=\"%s\" "
		"stroke=\"%s\"/>\n",
		box.x, box.y, box.width, box.height, radius, fill, stroke);
}

void draw_wire(FILE *out, int from_x, int from_y, int bend, int to_x, int to_y, const char *colour)
{
	fprintf(out,
		"<path d=\"M%d %dH%dV%dH%d\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\"/>\n",
		from_x, from_y, bend, to_y, to_x, colour);
}

/* Steps of the golden angle keep neighbouring ranks far apart in hue, however many there are. */
static const char *hue_colour(int rank, int base, int span)
{
	int hue = (210 + rank * 137) % 360;
	unsigned int colour = 0;

	/* Red, green and blue are full within 60 degrees of their own hue, and gone at 120. */
	for (int primary = 0; primary < 360; primary += 120) {
		int distance = MIN(abs(hue - primary), 360 - abs(hue - primary));
		int share = MIN(MAX(120 - distance, 0), 60);

		colour = colour << 8 | (unsigned int)(base + span * share / 60);
	}
	return format("#%06x", colour);
}

const char *rank_colour(int rank)
{
	return hue_colour(rank, 60, 140);
}

const char *rank_tint(int rank)
{
	return hue_colour(rank, 216, 36);
}
