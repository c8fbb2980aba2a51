// Two changes that Ninja cannot see: a new header that hides one in use, and a file that an older
// one replaces, as `mv`, `cp -p`, `tar` and package managers may leave it.
#pragma once

#include "base/tree.h"
#include "model/model.h"

// Removes the outputs that such changes have made stale, so that Ninja makes them again. Lists the
// folders that it read in the dependency file of LAYOUT_SURVEYED, so that plain Ninja asks again
// when one changes. That stamp is dated after them, unless it is Ninja that asks.
typedef enum { SURVEY_AFTER_GENERATING, SURVEY_BEFORE_BUILDING, SURVEY_FOR_NINJA } SurveyOccasion;

// `explored` are folders that have just been read, each with all below it, if any are known.
bool staleness_survey(const Model *model, SurveyOccasion occasion, Watches explored, Diags *diags);
