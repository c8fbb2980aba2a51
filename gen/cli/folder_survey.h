// Watching the folders that compilers search, for the changes that cli/staleness.h acts on.
#pragma once

#include "base/tree.h"
#include "model/model.h"

typedef enum { SURVEY_AFTER_GENERATING, SURVEY_BEFORE_BUILDING, SURVEY_FOR_NINJA } SurveyOccasion;

// Removes the outputs that have become stale since the last survey. Lists the folders that it read
// in the dependency file of LAYOUT_SURVEYED, so that plain Ninja asks again when one changes. That
// stamp is dated after them, unless it is Ninja that asks.
// `explored` are folders that have just been read, each with all below it, if any are known.
bool folder_survey(const Model *model, SurveyOccasion occasion, Watches explored, Diags *diags);
