// The substructure tools of FastJet and its contribs, with each event taken as one jet.
// Part of harness.cpp. Requests use the names of awkjet's functions and arguments.

#include <fastjet/contrib/EnergyCorrelator.hh>
#include <fastjet/contrib/IteratedSoftDrop.hh>
#include <fastjet/contrib/LundWithSecondary.hh>
#include <fastjet/contrib/Nsubjettiness.hh>
#include <fastjet/contrib/RecursiveLundEEGenerator.hh>
#include <fastjet/contrib/RecursiveSoftDrop.hh>
#include <fastjet/contrib/SoftDrop.hh>
#include <fastjet/tools/Filter.hh>
#include <fastjet/tools/MassDropTagger.hh>
#include <fastjet/tools/Pruner.hh>

#include <cmath>
#include <functional>
#include <memory>

namespace substructure {

namespace fc = fastjet::contrib;
using Values = std::vector<double>;
// Appends one jet's numbers. A timed pass leaves out the constituents, as awkjet's does.
using Tool = std::function<void(const PseudoJets &, Values &)>;
using Shape = std::shared_ptr<fj::FunctionOfPseudoJet<double>>;

const double WHOLE_JET = fj::JetDefinition::max_allowable_R;

fj::JetDefinition reclustering(const Request &request, double R) {
  if (request.word("algorithm") == "durham") return {fj::ee_kt_algorithm};
  const std::map<std::string, fj::JetAlgorithm> algorithms = {
      {"kt", fj::kt_algorithm}, {"cambridge", fj::cambridge_algorithm}, {"antikt", fj::antikt_algorithm}};
  return {look_up(algorithms, request.word("algorithm"), "unknown algorithm"), R};
}

using Clock = std::chrono::steady_clock;
Clock::duration untimed;

// Some tools take only a jet that was clustered. A user has one already, so making it is not timed.
class AntiKtJet {
 public:
  explicit AntiKtJet(const PseudoJets &inputs) {
    const auto start = Clock::now();
    sequence_ = std::make_unique<fj::ClusterSequence>(inputs, fj::JetDefinition(fj::antikt_algorithm, WHOLE_JET));
    jet = sequence_->inclusive_jets()[0];
    untimed += Clock::now() - start;
  }

  fj::PseudoJet jet;

 private:
  std::unique_ptr<fj::ClusterSequence> sequence_;
};

// The momentum, and a checksum of the constituents.
void add_jet(const fj::PseudoJet &jet, bool timed, Values &values) {
  values.insert(values.end(), {jet.px(), jet.py(), jet.pz(), jet.E()});
  if (timed) return;
  double checksum = 0;
  for (const auto &particle : jet.constituents()) checksum += std::sqrt(particle.user_index() + 1);
  values.push_back(checksum);
}

Tool groomer(const Request &request, std::shared_ptr<fj::Transformer> transformer) {
  return [transformer, timed = request.number("timed")](const PseudoJets &inputs, Values &values) {
    const AntiKtJet original(inputs);
    const fj::PseudoJet jet = (*transformer)(original.jet);
    if (jet != 0) add_jet(jet, timed, values);
  };
}

Tool shape(Shape function) {
  return [function](const PseudoJets &inputs, Values &values) {
    values.push_back((*function)(fj::join(inputs)));
  };
}

Tool soft_drop(const Request &request) {
  using SD = fc::SoftDrop;
  const std::map<std::string, SD::SymmetryMeasure> symmetries = {
      {"scalar_z", SD::scalar_z}, {"vector_z", SD::vector_z}, {"y", SD::y},
      {"theta_E", SD::theta_E},   {"cos_theta_E", SD::cos_theta_E}};
  const std::map<std::string, SD::RecursionChoice> branches = {
      {"pt", SD::larger_pt}, {"mt", SD::larger_mt}, {"mass", SD::larger_m}, {"E", SD::larger_E}};
  SD tool(request.number("beta"), request.number("z_cut"),
          look_up(symmetries, request.word("symmetry"), "unknown symmetry"), request.number("R0"),
          request.number("mu_cut", INFINITY), look_up(branches, request.word("follow"), "unknown branch"));
  tool.set_tagging_mode(request.word("tagging") == "True");
  // SoftDrop needs a clustered jet. One from C/A spares it a second clustering, but for e+e-
  // the choice of algorithm is left to it.
  tool.set_reclustering(request.word("symmetry").back() == 'E');
  const auto scheme = look_up(SCHEMES, request.word("recombination"), "unknown recombination");
  const fj::JetDefinition definition(fj::cambridge_algorithm, WHOLE_JET, scheme);
  return [=, timed = request.number("timed")](const PseudoJets &inputs, Values &values) {
    const fj::ClusterSequence sequence(inputs, definition);
    const fj::PseudoJet jet = tool(sequence.inclusive_jets()[0]);
    if (jet == 0) return;
    add_jet(jet, timed, values);
    const auto &splitting = jet.structure_of<SD>();
    if (!splitting.has_substructure()) return;
    values.insert(values.end(), {splitting.symmetry(), splitting.delta_R()});
    if (scheme == fj::E_scheme) values.push_back(splitting.mu());
  };
}

Tool mass_drop(const Request &request) {
  const fj::MassDropTagger tool(request.number("mu_cut"), request.number("y_cut"));
  const fj::JetDefinition definition(fj::cambridge_algorithm, WHOLE_JET);
  return [=, timed = request.number("timed")](const PseudoJets &inputs, Values &values) {
    const fj::ClusterSequence sequence(inputs, definition);
    const fj::PseudoJet jet = tool(sequence.inclusive_jets()[0]);
    if (jet == 0) return;
    add_jet(jet, timed, values);
    const auto &splitting = jet.structure_of<fj::MassDropTagger>();
    const PseudoJets pieces = jet.pieces();
    values.insert(values.end(), {splitting.y(), pieces[0].delta_R(pieces[1]), splitting.mu()});
  };
}

// These tools get a jet from C/A, which spares them a second clustering.
template <class Visitor>
Tool of_cambridge_jet(Visitor visit) {
  const fj::JetDefinition definition(fj::cambridge_algorithm, WHOLE_JET);
  return [=](const PseudoJets &inputs, Values &values) {
    const fj::ClusterSequence sequence(inputs, definition);
    visit(sequence.inclusive_jets()[0], values);
  };
}

Tool recursive_soft_drop(const Request &request) {
  fc::RecursiveSoftDrop tool(request.number("beta"), request.number("z_cut"), request.number("n", -1),
                             request.number("R0"));
  tool.set_dynamical_R0(request.word("dynamical_R0") == "True");
  tool.set_fixed_depth_mode(request.word("fixed_depth") == "True");
  tool.set_reclustering(false);
  return of_cambridge_jet([=, timed = request.number("timed")](const fj::PseudoJet &jet, Values &values) {
    add_jet(tool(jet), timed, values);
  });
}

Tool iterated_soft_drop(const Request &request) {
  const auto tool = std::make_shared<fc::IteratedSoftDrop>(request.number("beta"), request.number("z_cut"),
                                                           request.number("theta_cut"), request.number("R0"));
  return [tool](const PseudoJets &inputs, Values &values) {
    values.push_back(tool->multiplicity(AntiKtJet(inputs).jet));
  };
}

// No contrib has this, but LundGenerator gives the splittings to choose among.
Tool dynamical_grooming(const Request &request) {
  const fc::LundGenerator generator;
  const double a = request.number("a"), R0 = request.number("R0"), timed = request.number("timed");
  return [=](const PseudoJets &inputs, Values &values) {
    const AntiKtJet original(inputs);
    const auto plane = generator(original.jet);
    const auto kappa = [&](const fc::LundDeclustering &d) {
      return d.z() * (1 - d.z()) * d.pair().pt() / original.jet.pt() * std::pow(d.Delta() / R0, a);
    };
    const fc::LundDeclustering *best = nullptr;
    double most = -1;
    for (const auto &d : plane)
      if (const double own = kappa(d); own > most) best = &d, most = own;
    add_jet(best ? best->pair() : original.jet, timed, values);
    if (best) values.insert(values.end(), {best->z(), best->Delta(), best->kt(), most});
  };
}

// The contrib's declusterings, in one walk of one tree.
struct Declustering : fc::LundDeclustering {
  Declustering(const fj::PseudoJet &pair, const fj::PseudoJet &a, const fj::PseudoJet &b)
      : fc::LundDeclustering(pair, a, b) {}
};

void add_tree(const fj::PseudoJet &jet, int depth, Values &values) {
  fj::PseudoJet a, b;
  if (!jet.has_parents(a, b)) return;
  const Declustering d(jet, a, b);
  values.insert(values.end(), {d.Delta(), d.kt(), d.z(), d.kappa(), d.psi(), d.m(), double(depth),
                               d.harder().E(), d.softer().px()});
  add_tree(d.harder(), depth, values);
  add_tree(d.softer(), depth + 1, values);
}

Tool lund_tree(const Request &) {
  return of_cambridge_jet([](const fj::PseudoJet &jet, Values &values) { add_tree(jet, 0, values); });
}

Tool ee_lund(const Request &request) {
  const fc::RecursiveLundEEGenerator generator(request.number("max_depth", -1));
  const fj::JetDefinition definition(fj::ee_genkt_algorithm, 4.0, 0.0);
  return [=](const PseudoJets &inputs, Values &values) {
    for (const auto &d : generator.result(fj::ClusterSequence(inputs, definition)))
      values.insert(values.end(), {d.eta(), d.kt(), d.z(), d.kappa(), d.psibar(), d.m(), double(d.depth()),
                                   double(d.sign_s())});
  };
}

Tool filter(const Request &request, const fj::Selector &kept) {
  return groomer(request, std::make_shared<fj::Filter>(reclustering(request, request.number("R")), kept));
}

Tool trim(const Request &request) {
  return filter(request, fj::SelectorPtFractionMin(request.number("pt_fraction")));
}

Tool filter_subjets(const Request &request) {
  return filter(request, fj::SelectorNHardest(request.number("n_subjets")));
}

Tool prune(const Request &request) {
  return groomer(request, std::make_shared<fj::Pruner>(reclustering(request, WHOLE_JET), request.number("z_cut"),
                                                       request.number("R_cut_factor")));
}

// The secondary plane is that of the first emission with z > 0.025.
Tool lund(const Request &request) {
  const auto leading = std::make_shared<fc::SecondaryLund_mMDT>(0.025);
  const auto tool = std::make_shared<fc::LundWithSecondary>(reclustering(request, WHOLE_JET), leading.get());
  const bool secondary = request.word("secondary") == "True";
  return [leading, tool, secondary](const PseudoJets &inputs, Values &values) {
    const auto add = [&](const std::vector<fc::LundDeclustering> &plane) {
      for (const auto &d : plane) values.insert(values.end(), {d.Delta(), d.kt(), d.z(), d.kappa(), d.psi(), d.m()});
    };
    const AntiKtJet original(inputs);
    const auto primary = tool->primary(original.jet);
    add(primary);
    if (secondary) add(tool->secondary(primary));
  };
}

std::unique_ptr<fc::AxesDefinition> axes(const Request &request) {
  const std::string name = request.word("axes");
  if (name == "kt") return std::make_unique<fc::KT_Axes>();
  if (name == "ca") return std::make_unique<fc::CA_Axes>();
  if (name == "wta_kt") return std::make_unique<fc::WTA_KT_Axes>();
  if (name == "wta_ca") return std::make_unique<fc::WTA_CA_Axes>();
  if (name == "antikt") return std::make_unique<fc::AntiKT_Axes>(request.number("axes_R"));
  if (name == "one_pass_kt") return std::make_unique<fc::OnePass_KT_Axes>();
  if (name == "one_pass_ca") return std::make_unique<fc::OnePass_CA_Axes>();
  if (name == "one_pass_wta_kt") return std::make_unique<fc::OnePass_WTA_KT_Axes>();
  if (name == "one_pass_wta_ca") return std::make_unique<fc::OnePass_WTA_CA_Axes>();
  if (name == "one_pass_antikt") return std::make_unique<fc::OnePass_AntiKT_Axes>(request.number("axes_R"));
  if (name == "durham") return std::make_unique<fc::ExclusiveJetAxes>(fj::JetDefinition(fj::ee_kt_algorithm));
  if (name == "wta_durham")
    return std::make_unique<fc::ExclusiveJetAxes>(fj::JetDefinition(fj::ee_kt_algorithm, fj::WTA_modp_scheme));
  throw std::invalid_argument("unknown axes '" + name + "'");
}

Tool nsubjettiness(const Request &request) {
  const double beta = request.number("beta"), R0 = request.number("R0");
  const double cutoff = request.number("R_cutoff", 0);
  const auto with = [&](const fc::MeasureDefinition &measure) {
    return shape(std::make_shared<fc::Nsubjettiness>(request.number("N"), *axes(request), measure));
  };
  const auto type = request.word("axes").find("durham") == std::string::npos ? fc::pt_R : fc::E_theta;
  if (request.word("normalized") == "True")
    return cutoff ? with(fc::NormalizedCutoffMeasure(beta, R0, cutoff, type)) : with(fc::NormalizedMeasure(beta, R0, type));
  return cutoff ? with(fc::UnnormalizedCutoffMeasure(beta, cutoff, type)) : with(fc::UnnormalizedMeasure(beta, type));
}

Tool njettiness(const Request &request) {
  const fc::OriginalGeometricMeasure measure(request.number("R"));
  return shape(std::make_shared<fc::Nsubjettiness>(request.number("N"), *axes(request), measure));
}

Tool energy_correlator(const Request &request) {
  using EC = fc::EnergyCorrelator;
  const std::map<std::string, EC::Measure> measures = {
      {"pt_R", EC::pt_R}, {"E_theta", EC::E_theta}, {"E_inv", EC::E_inv}};
  const auto measure = look_up(measures, request.word("measure"), "unknown measure");
  const std::string name = request.word("name");
  const double beta = request.number("beta"), alpha = request.number("alpha", 0);
  const int N = request.number("N", name.back() - '0'), angles = request.number("angles", -1);
  if (name == "ECF") return shape(std::make_shared<EC>(N, beta, measure));
  if (name == "ECFG") return shape(std::make_shared<fc::EnergyCorrelatorGeneralized>(angles, N, beta, measure));
  if (alpha) return shape(std::make_shared<fc::EnergyCorrelatorGeneralizedD2>(alpha, beta, measure));
  if (name == "D2") return shape(std::make_shared<fc::EnergyCorrelatorD2>(beta, measure));
  if (name == "C2") return shape(std::make_shared<fc::EnergyCorrelatorC2>(beta, measure));
  if (name == "N2") return shape(std::make_shared<fc::EnergyCorrelatorN2>(beta, measure));
  if (name == "N3") return shape(std::make_shared<fc::EnergyCorrelatorN3>(beta, measure));
  if (name == "M2") return shape(std::make_shared<fc::EnergyCorrelatorM2>(beta, measure));
  if (name == "U1") return shape(std::make_shared<fc::EnergyCorrelatorU1>(beta, measure));
  if (name[0] == 'C') return shape(std::make_shared<fc::EnergyCorrelatorCseries>(N, beta, measure));
  if (name[0] == 'N') return shape(std::make_shared<fc::EnergyCorrelatorNseries>(N, beta, measure));
  if (name[0] == 'M') return shape(std::make_shared<fc::EnergyCorrelatorMseries>(N, beta, measure));
  if (name[0] == 'U') return shape(std::make_shared<fc::EnergyCorrelatorUseries>(N, beta, measure));
  throw std::invalid_argument("unknown correlator '" + name + "'");
}

// Turns the roots of a reclustering's distances into those that are meant.
double unit_of(const Request &request) {
  return request.word("algorithm") == "durham" ? 1 : WHOLE_JET / request.number("R0");
}

Tool exclusive_subjets(const Request &request) {
  const auto definition = reclustering(request, WHOLE_JET);
  const int n_jets = request.number("n_jets", 0);
  const double dcut = request.number("dcut", 0) / std::pow(unit_of(request), 2);
  return [=, timed = request.number("timed")](const PseudoJets &inputs, Values &values) {
    const fj::ClusterSequence sequence(inputs, definition);
    const auto subjets = n_jets ? sequence.exclusive_jets_up_to(n_jets) : sequence.exclusive_jets(dcut);
    for (const auto &subjet : fj::sorted_by_pt(subjets)) add_jet(subjet, timed, values);
  };
}

Tool splitting_scale(const Request &request) {
  const auto definition = reclustering(request, WHOLE_JET);
  const std::size_t n = request.number("n");
  return [=, unit = unit_of(request)](const PseudoJets &inputs, Values &values) {
    const fj::ClusterSequence sequence(inputs, definition);
    if (inputs.size() > n) values.push_back(unit * std::sqrt(sequence.exclusive_dmerge(n)));
  };
}

// No contrib has these, so this is the loop that a user of FastJet would write.
Tool angularity(const Request &request) {
  const fj::JetDefinition definition(fj::cambridge_algorithm, WHOLE_JET, fj::WTA_pt_scheme);
  const double kappa = request.number("kappa"), beta = request.number("beta"), R0 = request.number("R0");
  return [=, wta = request.word("axis") == "wta"](const PseudoJets &inputs, Values &values) {
    fj::PseudoJet axis(0, 0, 0, 0);
    double pt = 0, sum = 0;
    for (const auto &particle : inputs) axis += particle, pt += particle.pt();
    if (wta) axis = fj::ClusterSequence(inputs, definition).inclusive_jets()[0];
    for (const auto &particle : inputs)
      sum += std::pow(particle.pt() / pt, kappa) * std::pow(particle.delta_R(axis) / R0, beta);
    values.push_back(sum);
  };
}

void run(const Events &events, const Request &request, Answer &answer) {
  const std::map<std::string, Tool (*)(const Request &)> tools = {
      {"soft_drop", soft_drop}, {"mass_drop", mass_drop}, {"trim", trim},
      {"filter_subjets", filter_subjets}, {"prune", prune}, {"lund", lund},
      {"nsubjettiness", nsubjettiness}, {"energy_correlator", energy_correlator},
      {"exclusive_subjets", exclusive_subjets}, {"splitting_scale", splitting_scale},
      {"njettiness", njettiness}, {"angularity", angularity},
      {"recursive_soft_drop", recursive_soft_drop}, {"iterated_soft_drop", iterated_soft_drop},
      {"dynamical_grooming", dynamical_grooming}, {"lund_tree", lund_tree}, {"ee_lund", ee_lund}};
  const Tool tool = look_up(tools, request.word("function"), "unknown function")(request);
  Values &values = answer.columns["values"], &ends = answer.columns["ends"];
  PseudoJets inputs;
  untimed = {};
  const auto start = Clock::now();
  for (int64_t jet = 0; jet < events.count; ++jet) {
    inputs.clear();
    for (int64_t i = events.offsets[jet]; i < events.offsets[jet + 1]; ++i) {
      inputs.emplace_back(events.px[i], events.py[i], events.pz[i], events.E[i]);
      inputs.back().set_user_index(i - events.offsets[jet]);
    }
    tool(inputs, values);
    ends.push_back(values.size());
  }
  const std::chrono::duration<double> elapsed = Clock::now() - start - untimed;
  answer.add("seconds", elapsed.count());
}

}  // namespace substructure
