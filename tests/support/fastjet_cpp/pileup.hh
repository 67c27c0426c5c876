// FastJet's areas and pile-up tools, included by harness.cpp.
//
// Every tool reports the processor time of its loop as "seconds". With "record 0" it
// keeps no other column, so that the time is FastJet's alone.

#include <fastjet/ClusterSequenceArea.hh>
#include <fastjet/contrib/ConstituentSubtractor.hh>
#include <fastjet/contrib/SoftKiller.hh>
#include <fastjet/tools/GridMedianBackgroundEstimator.hh>
#include <fastjet/tools/JetMedianBackgroundEstimator.hh>
#include <fastjet/tools/Subtractor.hh>

#include <ctime>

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

fj::AreaDefinition area_definition(const Request &request) {
  const std::string name = request.word("area");
  if (name == "voronoi") return fj::VoronoiAreaSpec(request.number("radius_factor"));
  const fj::GhostedAreaSpec ghosts(request.number("ghost_range"), int(request.number("repeats")),
                                   request.number("ghost_area"));
  return fj::AreaDefinition(name == "active" ? fj::active_area : fj::passive_area, ghosts);
}

void add_densities(const fj::BackgroundEstimatorBase &estimator, Answer &answer) {
  const auto found = estimator.estimate();
  answer.add("rho", found.rho());
  answer.add("sigma", found.sigma());
  answer.add("rho_m", found.rho_m());
  answer.add("sigma_m", found.sigma_m());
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
  fj::GridMedianBackgroundEstimator estimator(request.number("max_rapidity"),
                                              request.number("tile_size"));
  time_each(events, answer, [&](const PseudoJets &inputs) {
    estimator.set_particles(inputs);
    add_densities(estimator, answer);
  });
}

void jet_median(const Events &events, const Request &request, Answer &answer) {
  fj::JetMedianBackgroundEstimator estimator(fj::SelectorAbsRapMax(request.number("max_rapidity")),
                                             jet_definition(request), area_definition(request));
  time_each(events, answer, [&](const PseudoJets &inputs) {
    estimator.set_particles(inputs);
    add_densities(estimator, answer);
  });
}

// Jets with the grid median subtracted, in the order of their pts before that.
void subtract_area(const Events &events, const Request &request, Answer &answer) {
  const Job job(request);
  const auto area = area_definition(request);
  fj::GridMedianBackgroundEstimator estimator(request.number("max_rapidity"),
                                              request.number("tile_size"));
  const fj::Subtractor subtractor(&estimator);
  time_each(events, answer, [&](const PseudoJets &inputs) {
    const fj::ClusterSequenceArea sequence(inputs, job.definition, area);
    estimator.set_particles(inputs);
    add_particles(subtractor(job.jets(sequence)), true, answer);
  });
}

void soft_killer(const Events &events, const Request &request, Answer &answer) {
  const fj::contrib::SoftKiller killer(request.number("max_rapidity"), request.number("tile_size"));
  const bool record = request.number("record");
  time_each(events, answer,
            [&](const PseudoJets &inputs) { add_particles(killer(inputs), record, answer); });
}

void subtract_constituents(const Events &events, const Request &request, Answer &answer) {
  fj::contrib::ConstituentSubtractor subtractor(request.number("rho"), 0, request.number("alpha", 0),
                                                request.number("max_distance", -1));
  subtractor.set_ghost_area(request.number("ghost_area", 0.01));
  subtractor.set_max_eta(request.number("max_eta"));
  subtractor.initialize();
  const bool record = request.number("record");
  time_each(events, answer, [&](const PseudoJets &inputs) {
    add_particles(subtractor.subtract_event(inputs), record, answer);
  });
}

const std::map<std::string, void (*)(const Events &, const Request &, Answer &)> TOOLS = {
    {"areas", areas},
    {"grid_median", grid_median},
    {"jet_median", jet_median},
    {"subtract_area", subtract_area},
    {"soft_killer", soft_killer},
    {"subtract_constituents", subtract_constituents}};

void run(const Events &events, const Request &request, Answer &answer) {
  fj::LimitedWarning::set_default_stream(nullptr);
  look_up(TOOLS, request.word("tool"), "unknown tool")(events, request, answer);
}

}  // namespace pileup
