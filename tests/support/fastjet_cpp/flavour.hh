// The contribs' flavoured jets, included by harness.cpp. "extra" has each particle's PDG code,
// or with "counts 1" its net number of each of the six quarks.

#include <fastjet/contrib/CMPPlugin.hh>
#include <fastjet/contrib/FlavInfo.hh>
#include <fastjet/contrib/GHSAlgo.hh>
#include <fastjet/contrib/IFNPlugin.hh>
#include <fastjet/contrib/SDFPlugin.hh>

#include <climits>

namespace flavour {

using fj::contrib::FlavHistory;
using fj::contrib::FlavInfo;
using fj::contrib::FlavRecombiner;

void run(const Events &events, const Request &request, Answer &answer) {
  const std::string name = request.word("flavour"), species = request.word("species");
  const bool modulo_2 = request.number("modulo_2"), record = request.number("record");
  const bool has_counts = request.number("counts");
  const double min_pt = request.number("min_pt"), R = request.number("R");
  // The contrib's CMP tests pairs by a signed sum, in which two of INT_MIN cancel.
  const bool wraps = modulo_2 && name == "cmp";
  const auto summation = modulo_2 && !wraps ? FlavRecombiner::modulo_2 : FlavRecombiner::net;
  const FlavRecombiner recombiner(summation);

  fj::JetDefinition definition = jet_definition(request);
  definition.set_recombiner(&recombiner);
  if (name == "ifn" || name == "cmp") {
    fj::JetDefinition::Plugin *plugin;
    if (name == "cmp") plugin = new fj::CMPPlugin(R, request.number("a"));
    else plugin = new fj::contrib::IFNPlugin(definition, request.number("alpha"),
                                             request.number("omega", -1), summation);
    definition = fj::JetDefinition(plugin);
    definition.delete_plugin_when_unused();
    if (name == "cmp") definition.set_recombiner(&recombiner);
  }
  const double alpha = request.number("alpha", 1), omega = request.number("omega", 2);
  fj::contrib::SDFlavourCalc soft_drop(request.number("beta", 2), request.number("z_cut", 0.1),
                                       request.number("R0", R));
  std::vector<int> quarks;
  for (char letter : species) quarks.push_back(1 + std::string("duscbt").find(letter));

  int64_t at = 0;
  pileup::time_each(events, answer, [&](PseudoJets &inputs) {
    for (auto &particle : inputs) {
      int net[7] = {};
      const FlavInfo all(has_counts ? 0 : int(events.extra[at]));
      for (int quark : quarks) {
        net[quark] = has_counts ? events.extra[6 * at + quark - 1] : all[quark];
        if (modulo_2) net[quark] = net[quark] % 2 == 0 ? 0 : wraps ? INT_MIN : 1;
      }
      particle.set_user_info(new FlavHistory(FlavInfo(net[1], net[2], net[3], net[4], net[5], net[6])));
      ++at;
    }
    const fj::ClusterSequence sequence(inputs, definition);
    PseudoJets jets = fj::sorted_by_pt(sequence.inclusive_jets(name == "ghs" ? 0 : min_pt));
    if (name == "ghs" && !jets.empty())
      jets = fj::sorted_by_pt(fj::contrib::run_GHS(jets, min_pt, alpha, omega, recombiner));
    if (name == "sdf") soft_drop(jets);
    if (!record) return;
    answer.add("count", jets.size());
    for (const auto &jet : jets) {
      answer.add_momentum(jet);
      for (int quark : quarks) {
        const int net = FlavHistory::current_flavour_of(jet)[quark];
        answer.add("net", modulo_2 ? (wraps ? net != 0 : net % 2 != 0) : net);
      }
    }
  });
}

}  // namespace flavour
