/* What the formats in XML share. */
#pragma once

/* Users' text, fit for an attribute. For g_free. */
char *as_xml(const char *text);
