// FastJet's two SISCone plugins, from the parameters of awkjet's definitions.

#include <fastjet/SISConePlugin.hh>
#include <fastjet/SISConeSphericalPlugin.hh>

#include <map>
#include <string>

template <class Plugin, class Request>
Plugin *new_cone_plugin(const Request &request, const char *threshold,
                        const std::map<std::string, typename Plugin::SplitMergeScale> &scales) {
  const bool caching = false;
  auto *plugin = new Plugin(request.number("R"), request.number("overlap"),
                            static_cast<int>(request.number("max_passes", 0)),
                            request.number(threshold), caching, scales.at(request.word("scale")),
                            request.number("stopping_scale"));
  plugin->set_progressive_removal(request.word("progressive") == "True");
  plugin->set_user_scale(nullptr);  // without this, spherical progressive removal crashes
  return plugin;
}

template <class Request>
fastjet::JetDefinition::Plugin *new_siscone(const Request &request) {
  using Plugin = fastjet::SISConePlugin;
  auto *plugin = new_cone_plugin<Plugin>(request, "protojet_min_pt",
                                         {{"pttilde", Plugin::SM_pttilde},
                                          {"pt", Plugin::SM_pt},
                                          {"mt", Plugin::SM_mt},
                                          {"Et", Plugin::SM_Et}});
  plugin->set_split_merge_use_pt_weighted_splitting(request.word("weighted_splitting") == "True");
  return plugin;
}

template <class Request>
fastjet::JetDefinition::Plugin *new_spherical_siscone(const Request &request) {
  using Plugin = fastjet::SISConeSphericalPlugin;
  auto *plugin = new_cone_plugin<Plugin>(request, "protojet_min_E",
                                         {{"Etilde", Plugin::SM_Etilde}, {"E", Plugin::SM_E}});
  plugin->set_split_merge_use_E_weighted_splitting(request.word("weighted_splitting") == "True");
  return plugin;
}
