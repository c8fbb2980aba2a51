#include <glog/logging.h>

int main()
{
    google::TestOnly_ClearLoggingDirectoriesList();
}
