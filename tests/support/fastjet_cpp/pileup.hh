// FastJet's areas and pile-up tools, included by harness.cpp.
//
// Every tool reports the processor time of its loop as "seconds". With "record 0" it
// keeps no other column, so that the time is FastJet's alone.

#include <fastjet/ClusterSequenceActiveAreaExplicitGhosts.hh>
#include <fastjet/ClusterSequenceArea.hh>
#include <fastjet/contrib/ConstituentSubtractor.hh>
#include <fastjet/contrib/IterativeConstituentSubtractor.hh>
#include <fastjet/contrib/RescalingClasses.hh>
#include <fastjet/contrib/SoftKiller.hh>
#include <fastjet/tools/GridMedianBackgroundEstimator.hh>
#include <fastjet/tools/JetMedianBackgroundEstimator.hh>
#include <fastjet/tools/Subtractor.hh>

#include <cmath>
#include <ctime>
#include <memory>

namespace pileup {

template <class Visitor>
void time_each(const Events &events, Answer &answer, Visitor visit) {
  PseudoJets inputs;
  const std::clock_t start = std::clock();
  for (int64_t event = 0; event < events.count; ++event) {
    inputs.clear();
    for (int64_t i = events.offsets[event]; i < events.offsets[event + 1]; ++i) {
      inputs.emplace_back(events.px[i], events.py[i], events.pz[i], events.E[i]);
      inputs.back().set_user_index(i - events.offsets[event]);
    }
    visit(inputs);
  }
  answer.add("seconds", double(std::clock() - start) / CLOCKS_PER_SEC);
}

// A list is written as "1,2,3".
std::vector<double> numbers(const Request &request, const char *key) {
  std::istringstream words(request.word(key));
  std::vector<double> values;
  for (std::string word; std::getline(words, word, ',');) values.push_back(std::stod(word));
  return values;
}

bool has(const Request &request, const char *key) { return !std::isnan(request.number(key, NAN)); }

fj::GhostedAreaSpec ghost_spec(const Request &request) {
  const int repeats = request.number("repeats");
  const double area = request.number("ghost_area");
  if (!has(request, "rapidity_range"))
    return fj::GhostedAreaSpec(request.number("ghost_range"), repeats, area);
  const auto range = numbers(request, "rapidity_range");
  return fj::GhostedAreaSpec(range[0], range[1], repeats, area);
}

fj::AreaDefinition area_definition(const Request &request) {
  const std::string name = request.word("area");
  if (name == "voronoi") return fj::VoronoiAreaSpec(request.number("radius_factor"));
  return fj::AreaDefinition(name == "active" ? fj::active_area : fj::passive_area,
                            ghost_spec(request));
}

double min_rapidity(const Request &request) {
  return request.number("min_rapidity", -request.number("max_rapidity"));
}

fj::RectangularGrid grid(const Request &request) {
  const double size = request.number("tile_size");
  return fj::RectangularGrid(min_rapidity(request), request.number("max_rapidity"), size, size);
}

// The contrib's rescaling, if "heights" is given: it has one for each bin between "edges".
class Shape {
 public:
  explicit Shape(const Request &request) {
    if (!has(request, "heights")) return;
    rescaling_ = std::make_unique<fj::contrib::BackgroundRescalingYPhiUsingVectorForY>(
        request.number("v2"), request.number("v3"), 0, request.number("psi"),
        numbers(request, "heights"), numbers(request, "edges"));
  }

  explicit operator bool() const { return bool(rescaling_); }

  double at(const fj::PseudoJet &place) const { return rescaling_ ? (*rescaling_)(place) : 1; }

  void rescale(fj::BackgroundEstimatorBase &estimator) const {
    if (rescaling_) estimator.set_rescaling_class(rescaling_.get());
  }

 private:
  std::unique_ptr<fj::FunctionOfPseudoJet<double>> rescaling_;
};

// The contribs take a shape only through an estimator. This one has a single tile, and is
// shown a particle that makes its estimate "rho".
class GivenDensity {
 public:
  explicit GivenDensity(const Request &request) : shape(request), estimator(1.0, 2 * M_PI) {
    shape.rescale(estimator);
    const double pt = request.number("rho") * 4 * M_PI * shape.at(fj::PtYPhiM(1, 0, 1));
    estimator.set_particles({fj::PtYPhiM(pt, 0, 1)});
  }

  void give_to(fj::contrib::ConstituentSubtractor &subtractor, const Request &request) {
    if (shape) subtractor.set_background_estimator(&estimator);
    else subtractor.set_scalar_background_density(request.number("rho"));
  }

  const Shape shape;
  fj::GridMedianBackgroundEstimator estimator;
};

void estimate_each(const Events &events, const Request &request,
                   fj::BackgroundEstimatorBase &estimator, Answer &answer) {
  const Shape shape(request);
  shape.rescale(estimator);
  const auto place = fj::PtYPhiM(1, 0, 1);
  time_each(events, answer, [&](const PseudoJets &inputs) {
    estimator.set_particles(inputs);
    const auto found = shape ? estimator.estimate(place) : estimator.estimate();
    answer.add("rho", found.rho() / shape.at(place));
    answer.add("sigma", found.sigma() / shape.at(place));
    answer.add("rho_m", found.rho_m() / shape.at(place));
    answer.add("sigma_m", found.sigma_m() / shape.at(place));
  });
}

void add_particles(const PseudoJets &particles, bool record, Answer &answer) {
  answer.add("count", particles.size());
  if (!record) return;
  for (const auto &particle : particles) {
    answer.add_momentum(particle);
    answer.add("index", particle.user_index());
  }
}

void areas(const Events &events, const Request &request, Answer &answer) {
  const Job job(request);
  const auto area = area_definition(request);
  const bool record = request.number("record");
  time_each(events, answer, [&](const PseudoJets &inputs) {
    const fj::ClusterSequenceArea sequence(inputs, job.definition, area);
    const PseudoJets jets = fj::sorted_by_pt(job.jets(sequence));
    add_particles(jets, record, answer);
    if (record)
      for (const auto &jet : jets) answer.add("area", jet.area());
  });
}

void grid_median(const Events &events, const Request &request, Answer &answer) {
  fj::GridMedianBackgroundEstimator estimator(grid(request));
  estimate_each(events, request, estimator, answer);
}

void jet_median(const Events &events, const Request &request, Answer &answer) {
  const auto range = fj::SelectorRapRange(min_rapidity(request), request.number("max_rapidity"));
  fj::JetMedianBackgroundEstimator estimator(range, jet_definition(request),
                                             area_definition(request));
  estimate_each(events, request, estimator, answer);
}

// Jets with the grid median subtracted, in the order of their pts before that.
void subtract_area(const Events &events, const Request &request, Answer &answer) {
  const Job job(request);
  const auto area = area_definition(request);
  fj::GridMedianBackgroundEstimator estimator(grid(request));
  const Shape shape(request);
  shape.rescale(estimator);
  const fj::Subtractor subtractor(&estimator);
  time_each(events, answer, [&](const PseudoJets &inputs) {
    const fj::ClusterSequenceArea sequence(inputs, job.definition, area);
    estimator.set_particles(inputs);
    add_particles(subtractor(job.jets(sequence)), true, answer);
  });
}

void soft_killer(const Events &events, const Request &request, Answer &answer) {
  const fj::contrib::SoftKiller killer(grid(request));
  const bool record = request.number("record");
  time_each(events, answer,
            [&](const PseudoJets &inputs) { add_particles(killer(inputs), record, answer); });
}

void subtract_events(const Events &events, const Request &request,
                     fj::contrib::ConstituentSubtractor &subtractor, Answer &answer) {
  GivenDensity density(request);
  density.give_to(subtractor, request);
  const double high = request.number("max_eta"), low = request.number("min_eta", -high);
  fj::Selector ghost_range = fj::SelectorRapRange(low, high);
  const fj::Selector acceptance = fj::SelectorEtaRange(low, high);
  subtractor.set_ghost_area(request.number("ghost_area", 0.01));
  subtractor.set_max_eta(std::max(high, -low));
  if (low != -high) subtractor.set_ghost_selector(&ghost_range);
  subtractor.initialize();
  const bool record = request.number("record");
  time_each(events, answer, [&](const PseudoJets &inputs) {
    add_particles(low == -high ? subtractor.subtract_event(inputs)
                               : subtractor.subtract_event(acceptance(inputs)),
                  record, answer);
  });
}

void set_matching(fj::contrib::ConstituentSubtractor &subtractor, const Request &request) {
  subtractor.set_alpha(request.number("alpha", 0));
  subtractor.set_max_distance(request.number("max_distance", -1));
}

void subtract_constituents(const Events &events, const Request &request, Answer &answer) {
  if (has(request, "max_distance") && numbers(request, "max_distance").size() > 1) {
    fj::contrib::IterativeConstituentSubtractor subtractor;
    subtractor.set_parameters(numbers(request, "max_distance"), numbers(request, "alpha"));
    subtractor.set_ghost_removal(request.number("remove_ghosts", 1));
    return subtract_events(events, request, subtractor, answer);
  }
  fj::contrib::ConstituentSubtractor subtractor;
  set_matching(subtractor, request);
  subtract_events(events, request, subtractor, answer);
}

// With "given_ghosts", the area of one, the events bring their ghosts after their particles.
std::unique_ptr<fj::ClusterSequence> with_ghosts(const PseudoJets &inputs, const Job &job,
                                                 const Request &request) {
  using Sequence = fj::ClusterSequenceActiveAreaExplicitGhosts;
  if (!has(request, "given_ghosts"))
    return std::make_unique<Sequence>(inputs, job.definition, ghost_spec(request));
  PseudoJets real, ghosts;
  fj::SelectorPtMin(1e-50).sift(inputs, real, ghosts);
  return std::make_unique<Sequence>(real, job.definition, ghosts, request.number("given_ghosts"));
}

// What is left of each event's jets in a row. "jet" numbers them by their pts before.
void subtract_jet_constituents(const Events &events, const Request &request, Answer &answer) {
  const Job job(request);
  GivenDensity density(request);
  fj::contrib::ConstituentSubtractor subtractor;
  density.give_to(subtractor, request);
  set_matching(subtractor, request);
  const bool record = request.number("record");
  time_each(events, answer, [&](const PseudoJets &inputs) {
    const auto sequence = with_ghosts(inputs, job, request);
    const PseudoJets jets = job.jets(*sequence);
    PseudoJets left;
    for (std::size_t k = 0; k < jets.size(); ++k) {
      const fj::PseudoJet jet = subtractor(jets[k]);
      if (!record || !jet.has_constituents()) continue;
      for (const auto &particle : jet.constituents()) {
        left.push_back(particle);
        answer.add("jet", k);
      }
    }
    add_particles(left, record, answer);
  });
}

const std::map<std::string, void (*)(const Events &, const Request &, Answer &)> TOOLS = {
    {"areas", areas},
    {"grid_median", grid_median},
    {"jet_median", jet_median},
    {"subtract_area", subtract_area},
    {"soft_killer", soft_killer},
    {"subtract_constituents", subtract_constituents},
    {"subtract_jet_constituents", subtract_jet_constituents}};

void run(const Events &events, const Request &request, Answer &answer) {
  fj::LimitedWarning::set_default_stream(nullptr);
  look_up(TOOLS, request.word("tool"), "unknown tool")(events, request, answer);
}

}  // namespace pileup
