/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

static const struct {
	int size;
	const char *weight;
} fonts[] = { { 15, "bold" }, { 12, "bold" }, { 12, "normal" }, { 10, "normal" } };

/* Monospaced fonts are 0.55 to 0.61 of their size wide. */
static int hundredths_a_column(enum font font)
{
	return fonts[font].size * 62;
}

int text_pixels(const char *text, enum font font)
{
	return text ? ((int)text_width(text) * hundredths_a_column(font) + 99) / 100 : 0;
}

size_t columns_in(int pixels, enum font font)
{
	return (size_t)(pixels * 100 / hundredths_a_column(font));
}

void draw_text(FILE *out, int x, int y, int room, enum font font, enum anchor anchor,
	       const char *colour, const char *text)
{
	static const char *const anchors[] = { "start", "middle", "end" };

	if (text)
		fprintf(out,
			"<text x=\"%d\" y=\"%d\" font-size=\"%d\" font-weight=\"%s\" "
			"text-anchor=\"%s\" fill=\"%s\">%s</text>\n",
			x, y, fonts[font].size, fonts[font].weight, anchors[anchor], colour,
			xml_text(shorten(text, columns_in(room, font))));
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

/* How much of a primary colour, from 0 to 60, a hue has that is `turn` degrees away from it. */
static int share_of_primary(int turn)
{
	int distance = turn < 180 ? turn : 360 - turn;

	if (distance <= 60)
		return 60;
	return distance >= 120 ? 0 : 120 - distance;
}

/* Steps of the golden angle keep neighbouring ranks far apart in hue, however many there are. */
static const char *hue_colour(int rank, int base, int span)
{
	int hue = (210 + rank * 137) % 360;
	int channels[3];

	for (int i = 0; i < 3; i++)
		channels[i] = base + span * share_of_primary((hue + 360 - 120 * i) % 360) / 60;
	return format("#%02x%02x%02x", (unsigned int)channels[0], (unsigned int)channels[1],
		      (unsigned int)channels[2]);
}

const char *rank_colour(int rank)
{
	return hue_colour(rank, 60, 140);
}

const char *rank_tint(int rank)
{
	return hue_colour(rank, 216, 36);
}
