// FastJet's public C++ API behind a few C functions, for ctypes.
//
// A request is text, "key value key value ...", and an answer is a set of named
// columns, so a new algorithm or query changes no signature.

#include <fastjet/ClusterSequence.hh>
#include <fastjet/EECambridgePlugin.hh>
#include <fastjet/JadePlugin.hh>
#include <fastjet/contrib/Centauro.hh>
#include <fastjet/contrib/ValenciaPlugin.hh>
#include <fastjet/contrib/VariableRPlugin.hh>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "siscone.hh"

namespace fj = fastjet;

struct Events {
  const double *px, *py, *pz, *E;
  const int64_t *offsets;
  int64_t count;
  const double *extra;  // further numbers for each particle, if a query needs any
};

struct Answer {
  std::map<std::string, std::vector<double>> columns;  // doubles hold indices exactly
  std::string error;

  void add(const char *column, double value) { columns[column].push_back(value); }

  void add_momentum(const fj::PseudoJet &p) {
    add("px", p.px());
    add("py", p.py());
    add("pz", p.pz());
    add("E", p.E());
  }
};

namespace {

using PseudoJets = std::vector<fj::PseudoJet>;

template <class Value>
const Value &look_up(const std::map<std::string, Value> &table, const std::string &key,
                     const std::string &complaint) {
  const auto found = table.find(key);
  if (found == table.end()) throw std::invalid_argument(complaint + " '" + key + "'");
  return found->second;
}

class Request {
 public:
  explicit Request(const char *text) {
    std::istringstream words(text);
    for (std::string key, value; words >> key >> value;) values_[key] = value;
  }

  std::string word(const char *key) const { return look_up(values_, key, "missing parameter"); }

  double number(const char *key) const { return std::stod(word(key)); }

  double number(const char *key, double fallback) const {
    return values_.count(key) ? number(key) : fallback;
  }

 private:
  std::map<std::string, std::string> values_;
};

const std::map<std::string, fj::RecombinationScheme> SCHEMES = {
    {"E", fj::E_scheme},         {"pt", fj::pt_scheme},         {"pt2", fj::pt2_scheme},
    {"Et", fj::Et_scheme},       {"Et2", fj::Et2_scheme},       {"BIpt", fj::BIpt_scheme},
    {"BIpt2", fj::BIpt2_scheme}, {"WTA_pt", fj::WTA_pt_scheme}, {"WTA_modp", fj::WTA_modp_scheme},
};

const std::map<std::string, fj::Strategy> STRATEGIES = {
    {"Best", fj::Best},
    {"N3Dumb", fj::N3Dumb},
    {"N2Plain", fj::N2Plain},
    {"N2PlainEEAccurate", fj::N2PlainEEAccurate},
    {"N2Tiled", fj::N2Tiled},
    {"N2MinHeapTiled", fj::N2MinHeapTiled},
    {"N2MHTLazy9", fj::N2MHTLazy9},
    {"N2MHTLazy25", fj::N2MHTLazy25},
    {"NlnN", fj::NlnN},
    {"NlnNCam", fj::NlnNCam},
};

fj::JetDefinition::Plugin *new_plugin(const Request &request) {
  const std::string name = request.word("algorithm");
  if (name == "siscone") return new_siscone(request);
  if (name == "siscone_spherical") return new_spherical_siscone(request);
  if (name == "jade") return new fj::JadePlugin();
  if (name == "ee_cambridge") return new fj::EECambridgePlugin(request.number("ycut"));
  if (name == "valencia") {
    const double beta = request.number("beta");
    return new fj::contrib::ValenciaPlugin(request.number("R"), beta,
                                           request.number("gamma", beta));
  }
  if (name == "variable_r")
    return new fj::contrib::VariableRPlugin(request.number("rho"), request.number("R_min"),
                                            request.number("R_max"), request.number("p", -1));
  if (name == "centauro")
    return new fj::contrib::CentauroPlugin(request.number("R"), request.number("photon_E", 0),
                                           request.number("photon_pz", 0));
  throw std::invalid_argument("unknown algorithm '" + name + "'");
}

fj::JetDefinition jet_definition(const Request &request) {
  const std::string name = request.word("algorithm");
  const auto scheme = look_up(SCHEMES, request.word("recombination"), "unknown recombination");
  const auto strategy = look_up(STRATEGIES, request.word("strategy"), "unknown strategy");
  const auto with_R = [&](fj::JetAlgorithm algorithm) {
    return fj::JetDefinition(algorithm, request.number("R"), scheme, strategy);
  };
  const auto with_R_and_p = [&](fj::JetAlgorithm algorithm) {
    return fj::JetDefinition(algorithm, request.number("R"), request.number("p"), scheme, strategy);
  };
  if (name == "antikt") return with_R(fj::antikt_algorithm);
  if (name == "kt") return with_R(fj::kt_algorithm);
  if (name == "cambridge") return with_R(fj::cambridge_algorithm);
  if (name == "genkt") return with_R_and_p(fj::genkt_algorithm);
  if (name == "ee_genkt") return with_R_and_p(fj::ee_genkt_algorithm);
  if (name == "durham") return fj::JetDefinition(fj::ee_kt_algorithm, scheme, strategy);

  fj::JetDefinition definition(new_plugin(request));
  definition.delete_plugin_when_unused();
  if (strategy != fj::Best) throw std::invalid_argument(name + " has no choice of strategy");
  definition.set_recombination_scheme(scheme);
  return definition;
}

// Everything that is parsed once, outside the timed loop.
struct Job {
  fj::JetDefinition definition;
  double min_pt;
  int n_jets;  // negative for inclusive jets

  explicit Job(const Request &request)
      : definition(jet_definition(request)),
        min_pt(request.number("min_pt", 0)),
        n_jets(static_cast<int>(request.number("n_jets", -1))) {}

  PseudoJets jets(const fj::ClusterSequence &sequence) const {
    return n_jets < 0 ? fj::sorted_by_pt(sequence.inclusive_jets(min_pt))
                      : sequence.exclusive_jets_up_to(n_jets);
  }
};

template <class Visitor>
void cluster_each(const Events &events, const Job &job, Visitor visit) {
  PseudoJets inputs;  // reused, as a careful user's loop would
  for (int64_t event = 0; event < events.count; ++event) {
    inputs.clear();
    for (int64_t i = events.offsets[event]; i < events.offsets[event + 1]; ++i)
      inputs.emplace_back(events.px[i], events.py[i], events.pz[i], events.E[i]);
    visit(fj::ClusterSequence(inputs, job.definition));
  }
}

void time_jets(const Events &events, const Job &job, Answer &answer) {
  std::size_t jet_count = 0;  // reported, so that the compiler cannot drop the query
  const auto start = std::chrono::steady_clock::now();
  cluster_each(events, job, [&](const fj::ClusterSequence &sequence) {
    jet_count += job.jets(sequence).size();
  });
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  answer.add("seconds", elapsed.count());
  answer.add("jet_count", jet_count);
}

void list_jets(const Events &events, const Job &job, Answer &answer) {
  cluster_each(events, job, [&](const fj::ClusterSequence &sequence) {
    const PseudoJets jets = fj::sorted_by_pt(job.jets(sequence));
    answer.add("jet_count", jets.size());
    for (const auto &jet : jets) {
      answer.add_momentum(jet);
      const PseudoJets constituents = jet.constituents();
      answer.add("constituent_count", constituents.size());
      auto &indices = answer.columns["constituent_index"];
      // An input's place in the history is its place in the event.
      for (const auto &particle : constituents) indices.push_back(particle.cluster_hist_index());
      std::sort(indices.end() - constituents.size(), indices.end());
    }
  });
}

void list_history(const Events &events, const Job &job, Answer &answer) {
  const fj::PseudoJet zero(0, 0, 0, 0);
  cluster_each(events, job, [&](const fj::ClusterSequence &sequence) {
    answer.add("entry_count", sequence.history().size());
    for (const auto &entry : sequence.history()) {
      answer.add("parent1", entry.parent1);
      answer.add("parent2", entry.parent2);
      answer.add("child", entry.child);
      answer.add("distance", entry.dij);
      answer.add_momentum(entry.jetp_index < 0 ? zero : sequence.jets()[entry.jetp_index]);
    }
  });
}

using Query = void (*)(const Events &, const Job &, Answer &);
const std::map<std::string, Query> QUERIES = {
    {"time", time_jets}, {"jets", list_jets}, {"history", list_history}};

}  // namespace

#include "pileup.hh"
#include "substructure.hh"
#include "flavour.hh"

extern "C" {

Answer *harness_run(const Events *events, const char *request_text) {
  fj::ClusterSequence::set_fastjet_banner_stream(nullptr);
  fj::Error::set_print_errors(false);  // Python raises them instead
  auto *answer = new Answer;
  try {
    const Request request(request_text);
    if (request.word("query") == "substructure") substructure::run(*events, request, *answer);
    else if (request.word("query") == "pileup") pileup::run(*events, request, *answer);
    else if (request.word("query") == "flavour") flavour::run(*events, request, *answer);
    else look_up(QUERIES, request.word("query"), "unknown query")(*events, Job(request), *answer);
  } catch (const fj::Error &error) {
    answer->error = "FastJet: " + error.message();
  } catch (const std::exception &error) {
    answer->error = error.what();
  }
  return answer;
}

const char *harness_error(const Answer *answer) { return answer->error.c_str(); }

int64_t harness_column_size(Answer *answer, const char *name) {
  return answer->columns[name].size();
}

void harness_copy_column(Answer *answer, const char *name, double *destination) {
  const auto &column = answer->columns[name];
  std::copy(column.begin(), column.end(), destination);
}

void harness_free(Answer *answer) { delete answer; }

}  // extern "C"
