"""Write particles-rntuple.root. It needs ROOT, since uproot writes no checksums of pages."""

import contextlib
from pathlib import Path

WRITER = """
void write_particles(const char *path) {
    using Column = std::vector<double>;
    auto model = ROOT::RNTupleModel::Create();
    auto pt = model->MakeField<Column>("P_pt"), eta = model->MakeField<Column>("P_eta");
    auto phi = model->MakeField<Column>("P_phi"), mass = model->MakeField<Column>("P_mass");
    // An object that is stored whole, which uproot cannot read.
    model->AddField(std::make_unique<ROOT::RStreamerField>("label", "TNamed"));
    ROOT::RNTupleWriteOptions options;
    options.SetCompression(0);  // so that only the checksums can tell damage
    auto writer = ROOT::RNTupleWriter::Recreate(std::move(model), "Events", path, options);
    auto fill = [&](Column a, Column b, Column c, Column d) {
        *pt = a, *eta = b, *phi = c, *mass = d;
        writer->Fill();
    };
    // PARTICLES of support/files.py, in two clusters
    fill({10, 30, 25}, {0.5, -1, 0.6}, {1, -2, 1.1}, {0.1, 4, 0.5});
    writer->CommitCluster();
    fill({}, {}, {}, {});
    fill({5}, {2}, {3}, {1});
}
"""

if __name__ == "__main__":
    import ROOT

    ROOT.gInterpreter.Declare(WRITER)
    with contextlib.chdir(Path(__file__).parent):  # the file records its own path
        ROOT.write_particles("particles-rntuple.root")
