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

/* What a test must know to make an object, or to call a function. These flags are stored too. */
typedef enum {
    TRAIT_DESCRIBED = 1, /* The others are known, which they are not in format 1. */
    /* Of a record. Its element is its public base at offset 0, or itself. */
    TRAIT_PLAIN = 2,       /* A test may set its members. */
    TRAIT_ZEROABLE = 4,    /* `T x{}` makes it all zeros, and it needs no destructor. */
    TRAIT_TRIVIAL_END = 8, /* It needs no destructor. */
    TRAIT_UNION = 16,
    /* Of std::string, which is opaque. */
    TRAIT_STRING = 32,
    /* Of a signature, whose element is its result. Constructors and destructors have these only if they are public. */
    TRAIT_CONSTRUCTOR = 64,
    TRAIT_DESTRUCTOR = 128,
    TRAIT_VIRTUAL = 256,
    TRAIT_CONST = 512,
    TRAIT_OVERLOADED = 1024,
    TRAIT_VOID = 2048,
} TypeTrait;
