#include "analysis/spectra/contrast.h"

#include <math.h>

double criteria_size(const Criteria *criteria, int side, double weight)
{
    return criteria->is_absolute ? weight : weight / fmax(criteria->sides[side]->weight, 1);
}
