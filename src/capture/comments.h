/* SPDX-License-Identifier: Apache-2.0 */
/* Removing what people have written into XML for other people. */
#ifndef SRC_CAPTURE_COMMENTS_H
#define SRC_CAPTURE_COMMENTS_H

/*
 * Removes comments, CDATA and processing instructions in place, but not the declaration. One that
 * never ends takes the rest of the text with it.
 */
void remove_xml_comments(char *text);

#endif
