/* Names, paths and texts are interned, so that equal ones are one pointer and nothing has to own them. */
#pragma once

/* Null for null. Any thread may call it. */
const char *intern(const char *text);

/* The same, and frees `text` with g_free. */
const char *intern_taken(char *text);
