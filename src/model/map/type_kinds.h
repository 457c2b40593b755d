/* Apart from the rest of the model, since the C++ shim needs it too. The values are stored beside bitcode. */
#pragma once

typedef enum {
    TYPE_OPAQUE, /* Nothing may be assumed about its bytes. */
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_BOOL,
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_CODE,      /* What a pointer to a function points at. */
    TYPE_SIGNATURE, /* Of a function that is defined here. A method's first parameter is named "this". */
    TYPE_KIND_COUNT,
} TypeKind;
