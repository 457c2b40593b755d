/* From a slot's tree of sample words to stacks, and counts on them. */
#pragma once

#include "format/folder/recording.h"

typedef struct SampleReader SampleReader;

SampleReader *sample_reader_new(Recording *recording);
void sample_reader_free(SampleReader *reader);

/* Takes the body of a BLOCK_SAMPLES or a BLOCK_MODULE, in any order. */
void sample_reader_add(SampleReader *reader, const BlockHeader *block, const void *body, uint64_t bytes);

/* Adds them to the recording. A sample that was being written is left out. */
bool sample_reader_finish(SampleReader *reader, GError **error);
