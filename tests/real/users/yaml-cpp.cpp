#include <yaml-cpp/contrib/graphbuilder.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/emitfromevents.h>
#include <yaml-cpp/yaml.h>

void emit(YAML::Emitter &emitter, YAML::Mark mark)
{
    YAML::EmitFromEvents &events = *new YAML::EmitFromEvents(emitter);
    events.YAML::EmitFromEvents::OnDocumentStart(mark);
    events.YAML::EmitFromEvents::OnNull(mark, 0);
    events.YAML::EmitFromEvents::OnAlias(mark, 0);
    events.YAML::EmitFromEvents::OnScalar(mark, "", 0, "");
    events.YAML::EmitFromEvents::OnSequenceStart(mark, "", 0, YAML::EmitterStyle::Default);
    events.YAML::EmitFromEvents::OnSequenceEnd();
    events.YAML::EmitFromEvents::OnMapStart(mark, "", 0, YAML::EmitterStyle::Default);
    events.YAML::EmitFromEvents::OnMapEnd();
    events.YAML::EmitFromEvents::OnDocumentEnd();
}

void *build(YAML::Parser &parser, YAML::GraphBuilderInterface &builder)
{
    return YAML::BuildGraphOfNextDocument(parser, builder);
}

int main()
{
    int depth = 0;
    YAML::DepthGuard<> guard(depth, YAML::Mark(), "too deep");
    return YAML::IsNull(YAML::Node());
}
